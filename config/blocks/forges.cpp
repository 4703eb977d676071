#include <algorithm>

#include "config/blocks/blocks.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/forge_terms.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

namespace fs = std::filesystem;

Forge::App read_app(Fields& fields, const fs::path& root) {
  Forge::App app;
  assign(app.id, as_written(fields["id"].required("give the GitHub App's id")));
  assign(app.key, as_secret(fields["key"].required("say where the App's private key is"), root));
  return app;
}

// A commit's header has no way to quote these characters.
std::optional<std::string> as_part_of_author(const Value& value) {
  const auto text = as_text(value);
  if (text &&
      std::ranges::any_of(*text, [](char c) { return is_control(c) || c == '<' || c == '>'; })) {
    value.reject("must be one line without < or >, since git cannot store those in an author");
    return std::nullopt;
  }
  return text ? std::optional(std::string(trim(*text))) : std::nullopt;
}

Author read_author(Fields& fields) {
  const auto name = as_part_of_author(fields["name"].required("give the name for commits"));
  if (name && name->find_first_not_of(" .,:;\"'\\") == std::string::npos) {
    fields["name"].reject("must have more than spaces and punctuation, or git refuses it");
  }
  const auto email = as_part_of_author(
      fields["email"].required("give an address that the forge knows as the account's"));
  if (email && (std::ranges::count(*email, '@') != 1 || email->starts_with('@') ||
                email->ends_with('@') || email->find(' ') != std::string::npos)) {
    fields["email"].reject("must be an email address, such as troupe@example.org");
  }
  return {name.value_or(""), email.value_or("")};
}

Forge read_forge(Fields& fields, ForgeType kind, const fs::path& root) {
  const auto& terms = terms_of(kind);
  Forge forge{.type = kind, .url = std::string(terms.usual_url)};
  const auto url = fields["url"];
  assign(forge.url, as_url(forge.url.empty() ? url.required("give the forge's address") : url));
  assign(forge.secret,
         as_secret(fields["secret"].required("say where the webhooks' secret is"), root));
  if (terms.has_apps && fields["app"]) {
    read_fields(fields["app"], [&](Fields& app) { forge.app = read_app(app, root); });
    fields.forbid("token", "cannot be set beside app; keep one of them");
  } else {
    forge.token = as_secret(fields["token"].required("say where the access token is"), root);
  }
  if (const auto author = fields["author"]) {
    read_fields(author, [&](Fields& parts) { forge.author = read_author(parts); });
  }
  assign(forge.signoff, as_flag(fields["signoff"]));
  forge.signing_key = as_secret(fields["signingKey"], root);
  return forge;
}

}  // namespace

void read_forges(const Value& block, Config& config) {
  read_fields(block, [&](Fields& forges) {
    for (const auto& kind : names(ForgeType{})) {
      if (const auto value = forges[kind.name]) {
        auto& forge = config.forges[{std::string(kind.name)}];
        read_fields(value,
                    [&](Fields& fields) { forge = read_forge(fields, kind.value, config.root); });
      }
    }
  });
}

}  // namespace troupe::reading
