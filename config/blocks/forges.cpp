#include "config/blocks/forges.hpp"

#include <algorithm>

#include "config/blocks/blocks.hpp"
#include "config/blocks/repositories.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/forge_terms.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_forge_name_bytes = 64;

Forge::App read_app(Fields& fields, const fs::path& root) {
  Forge::App app;
  assign(app.id, as_written(fields["id"].required("give the GitHub App's id")));
  assign(app.key, as_secret(fields["key"].required("say where the App's private key is"), root));
  return app;
}

Forge::OAuth read_oauth(Fields& fields, const fs::path& root) {
  Forge::OAuth oauth;
  assign(oauth.id, as_written(fields["id"].required("give the OAuth application's client id")));
  assign(oauth.secret,
         as_secret(fields["secret"].required("say where its client secret is"), root));
  return oauth;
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

std::optional<Duration> read_poll_interval(const Value& poll, const Forge& forge) {
  using namespace std::chrono_literals;
  if (!poll) {
    return forge.secret ? Duration(10min) : Duration(30s);
  }
  if (const auto word = lower_case(poll.node().text); word == "off" || word == "false") {
    return std::nullopt;
  }
  if (!parse_duration(poll.node().text)) {
    poll.reject("must be `off`, or a duration such as 30s or 5m");
    return 30s;
  }
  return as_duration(poll, 1s).value_or(30s);
}

Forge read_forge(Fields& fields, ForgeType type, const fs::path& root) {
  fields.allow("type");
  const auto& terms = terms_of(type);
  Forge forge{.type = type, .url = std::string(terms.usual_url)};
  const auto url = fields["url"];
  assign(forge.url, as_url(forge.url.empty() ? url.required("give the forge's address") : url));
  if (const auto secret = fields["secret"]) {
    // A secret with a mistake still counts, so that rules do not report it as missing too.
    forge.secret = as_secret(secret, root).value_or(SecretRef{});
  }
  const auto repos = fields["repos"];
  forge.repos = repos ? read_repository_names(repos) : forge.repos;
  forge.poll = read_poll_interval(fields["poll"], forge);
  if (!repos && forge.poll && parse_duration(fields["poll"].node().text)) {
    fields["poll"].reject("needs `repos`, which names the repositories to poll");
  }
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
  read_fields(fields["oauth"], [&](Fields& oauth) { forge.oauth = read_oauth(oauth, root); });
  return forge;
}

// The name becomes a folder's, part of actors' names, and a segment of the webhook's path.
bool check_forge_name(const std::string& name, const Value& block) {
  if (name == "local") {
    block.reject("cannot have that name, since `kind: local` means no forge; choose another");
    return false;
  }
  if (!is_word(name, "-_") || name.starts_with('-') || name.size() > max_forge_name_bytes ||
      name != lower_case(name)) {
    const auto meant = from_name<ForgeType>(lower_case(name))
                           ? "; did you mean " + quote(lower_case(name)) + '?'
                           : "";
    block.reject("needs a name of 1 to 64 of a-z 0-9 _ - with no dash at the start" + meant);
    return false;
  }
  return true;
}

std::optional<ForgeType> read_forge_type(const std::string& name, const Value& block) {
  if (const auto type = block.member("type")) {
    return as_enum<ForgeType>(type);
  }
  const auto type = from_name<ForgeType>(name);
  if (!type) {
    block.reject("has no `type`, and its name is not a forge's type; " +
                 suggest(name, names_of<ForgeType>()));
  }
  return type;
}

Names forge_names(const Config& config) {
  Names configured;
  for (const auto& [name, forge] : config.forges) {
    configured.emplace_back(name.text);
  }
  return configured;
}

bool names_a_type(const Value& kind) { return from_name<ForgeType>(kind.node().text).has_value(); }

std::optional<ForgeName> as_forge_name(const Value& kind, const Names& valid) {
  // A type that is not configured gets better advice, where a rule needs it.
  const auto name = names_a_type(kind) ? as_text(kind) : as_one_of(kind, valid);
  return name ? std::optional(ForgeName{*name}) : std::nullopt;
}

}  // namespace

void read_forges(const Value& block, Config& config) {
  for (const auto& entry : block.entries()) {
    const auto& name = entry.first;
    const auto& value = entry.second;
    const auto type = check_forge_name(name, value) ? read_forge_type(name, value) : std::nullopt;
    if (type) {
      read_fields(value, [&](Fields& fields) {
        config.forges[{name}] = read_forge(fields, *type, config.root);
      });
    }
  }
}

std::string advice_for_unknown_forge(std::string_view typed, const Config& config) {
  const bool is_gitea = typed == "gitea";
  const auto type = from_name<ForgeType>(is_gitea ? "forgejo" : typed);
  if (!type) {
    return config.forges.empty() ? "the config has no `forges`"
                                 : suggest(typed, forge_names(config));
  }
  Names of_that_type;
  for (const auto& [name, forge] : config.forges) {
    if (forge.type == *type) {
      of_that_type.emplace_back(name.text);
    }
  }
  if (!of_that_type.empty()) {
    return "a forge goes by its name under `forges`, so " + offer(of_that_type);
  }
  const auto addition = "add forges." + std::string(name_of(*type));
  return is_gitea ? suggest(typed, names_of<ForgeType>()) + ", and " + addition : addition;
}

std::optional<ForgeName> read_default_forge(const Value& kind, const Config& config) {
  auto valid = forge_names(config);
  valid.emplace_back("local");
  auto name = as_forge_name(kind, valid);
  return name && name->text == "local" ? std::nullopt : name;
}

std::optional<ForgeName> read_forge_kind(Fields& run, const Config& config,
                                         const std::optional<ForgeName>& fallback) {
  const auto kind = run["kind"];
  if (!kind && !fallback && config.forges.size() == 1) {
    return config.forges.begin()->first;
  }
  if (config.forges.empty() && !(kind ? names_a_type(kind) : fallback.has_value())) {
    kind.reject(std::string(kind ? "must name a forge" : "is missing") +
                ", and the config has none; add one under `forges`");
    return std::nullopt;
  }
  const auto valid = forge_names(config);
  auto name = !kind && fallback ? fallback : as_forge_name(kind.required(offer(valid)), valid);
  if (name && !config.forges.contains(*name)) {
    kind.reject("is " + name->text + ", which is not configured; " +
                advice_for_unknown_forge(name->text, config));
    return std::nullopt;
  }
  return name;
}

void require_event_sources(const Value& block, const Config& config) {
  for (const auto& entry : config.forges) {
    const auto listens = [&](const Trigger& rule) {
      return rule.forge && rule.forge->forge == entry.first;
    };
    const auto forge = block.member(entry.first.text);
    if (entry.second.secret || std::ranges::none_of(config.triggers, listens)) {
      continue;
    }
    if (!forge.member("repos")) {
      forge.member("secret").reject(
          "is missing, and a rule needs the forge's events; say where the webhooks' secret is, or "
          "list `repos` to poll");
    } else if (!entry.second.poll) {
      forge.member("poll").reject(
          "is off, and a rule needs the forge's events; remove it, or add the webhooks' `secret`");
    }
  }
}

}  // namespace troupe::reading
