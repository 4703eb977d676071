#include "app/api/access_json.hpp"

#include "app/api/shape.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

constexpr auto token_shape = [](auto& json, auto& token) {
  json("name", token.name);
  json("role", token.role);
  json("createdAt", token.created_at);
  json("expiresAt", token.expires_at);
  json("lastUsedAt", token.used_at);
};

View user_view(const Caller& caller) {
  return {{"name", caller.name},
          {"role", caller.role},
          {"repositories", caller.scope ? View(caller.scope->folded_names) : View()}};
}

}  // namespace

View token_view(const Credential& token) { return shapes::write(token, token_shape); }

View tokens_view(const std::vector<Credential>& tokens) {
  return shapes::write(tokens, token_shape);
}

std::vector<Credential> read_tokens(const View& view) {
  return shapes::read<std::vector<Credential>>(view, token_shape);
}

View session_view(const std::optional<Caller>& caller, const std::optional<ForgeName>& login) {
  return {{"user", caller ? user_view(*caller) : View()},
          {"login", login ? View(login->text) : View()}};
}

std::string caller_text(const Caller& caller) {
  auto view = user_view(caller);
  view["forge"] = caller.scope.value_or(RepositoryScope{}).forge;
  view["reused"] = Json(caller.scope.value_or(RepositoryScope{}).reused_names);
  view["account"] = {caller.account.id, caller.account.login};
  return to_text(view);
}

Caller read_caller(const std::string& text) try {
  const auto json = Json::parse(text);
  Caller caller{.name = json.at("name"),
                .role = json.at("role"),
                .scope = std::nullopt,
                .account = {json.at("account").at(0), json.at("account").at(1)}};
  if (const auto& names = json.at("repositories"); !names.is_null()) {
    caller.scope = {json.at("forge").get<ForgeName>(), names.get<std::set<std::string>>(),
                    json.at("reused").get<std::map<std::string, Instant>>()};
  }
  return caller;
} catch (const std::exception&) {
  return {};
}

}  // namespace troupe
