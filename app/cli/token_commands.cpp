// These commands manage the tokens with which programs and people call the API from elsewhere.

#include <fmt/core.h>

#include "app/api/access_json.hpp"
#include "app/cli/command_groups.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"
#include "messages/text/wording.hpp"

namespace troupe::cli {
namespace {

struct TokenOptions {
  std::string name;
  std::string role;
  std::optional<std::string> expires;
};

std::string date_of(Instant instant) { return format_instant(instant).substr(0, 10); }

Outcome create_token(const Invocation& call, const TokenOptions& given) {
  Json body{{"name", given.name}, {"role", given.role}};
  if (given.expires) {
    body["expires"] = *given.expires;
  }
  return reach_node(call)
      .and_then([&](ApiClient node) { return node.post("/v1/tokens", to_text(body)); })
      .map([&](const View& token) {
        tell(
            fmt::format("This token is shown only once, and expires at {}. Use it as TROUPE_TOKEN.",
                        token.value("expiresAt", "")));
        return present(call, token, token.value("token", ""));
      });
}

std::string tokens_text(const std::vector<Credential>& tokens) {
  Table table{{"NAME", "ROLE", "CREATED", "EXPIRES", "LAST USED"}};
  for (const auto& token : tokens) {
    table.push_back({token.name, std::string(name_of(token.role)), date_of(token.created_at),
                     token.expires_at <= wall_time() ? "expired" : date_of(token.expires_at),
                     token.used_at ? date_of(*token.used_at) : "never"});
  }
  return render(table);
}

Outcome list_tokens(const Invocation& call) {
  return reach_node(call)
      .and_then([](ApiClient node) { return node.get("/v1/tokens"); })
      .map([&](const View& list) {
        return present_list(call, list, tokens_text(read_tokens(list)), "tokens");
      });
}

Outcome revoke_token(const Invocation& call, const std::string& name) {
  return reach_node(call)
      .and_then([&](ApiClient node) {
        return node.post(fmt::format("/v1/tokens/{}/revoke", http::url_encoded(name)));
      })
      .map([&](const View& token) { return present(call, token, "revoked " + name); });
}

}  // namespace

void add_token_commands(Syntax troupe) {
  auto& given = troupe.keep<TokenOptions>();
  auto group = troupe.command("token", "Create, list and revoke tokens for the API");
  group
      .command("create", "Create a token, and print it once",
               [&](const auto& call) { return create_token(call, given); })
      .option("NAME", given.name, "What or whom it is for")
      .required()
      .option("--role", given.role, "A viewer reads, an operator also acts, an admin does all")
      .one_of(reading::names_of<AccessRole>())
      .required()
      .option("--expires", given.expires, "How long it lasts, such as 30d; 90d by default");
  group.command("list", "List the tokens", list_tokens);
  group
      .command("revoke", "Revoke a token at once",
               [&](const auto& call) { return revoke_token(call, given.name); })
      .option("NAME", given.name, "As `troupe token list` shows it")
      .required();
}

}  // namespace troupe::cli
