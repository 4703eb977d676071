#include "config/blocks/blocks.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/forge_terms.hpp"

namespace troupe::reading {
namespace {

namespace fs = std::filesystem;

Forge::App read_app(Fields& fields, const fs::path& root) {
  Forge::App app;
  assign(app.id, as_written(fields["id"].required("give the GitHub App's id")));
  assign(app.key, as_secret(fields["key"].required("say where the App's private key is"), root));
  return app;
}

Forge read_forge(Fields& fields, ForgeKind kind, const fs::path& root) {
  const auto& terms = terms_of(kind);
  Forge forge{.url = std::string(terms.usual_url)};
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
  return forge;
}

}  // namespace

void read_forges(const Value& block, Config& config) {
  read_fields(block, [&](Fields& forges) {
    for (const auto& kind : names(ForgeKind{})) {
      if (const auto value = forges[kind.name]) {
        auto& forge = config.forges[kind.value];
        read_fields(value,
                    [&](Fields& fields) { forge = read_forge(fields, kind.value, config.root); });
      }
    }
  });
}

}  // namespace troupe::reading
