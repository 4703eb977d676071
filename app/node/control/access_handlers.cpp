// These handlers manage tokens, and make the links with which an admin signs in.

#include <spdlog/spdlog.h>

#include "app/api/access_json.hpp"
#include "app/node/control/exchange.hpp"
#include "app/node/credentials.hpp"
#include "config/access_request.hpp"

namespace troupe {
namespace {

constexpr Duration link_lifetime = std::chrono::minutes(10);

// The code follows a number sign, so that neither a log nor a chat's preview of the link gets it.
void send_link(const Exchange& exchange, const std::string& site, const WebAddress& address) {
  auto [code, link] = issue({.kind = CredentialKind::link,
                             .name = exchange.caller.name,
                             .role = AccessRole::admin,
                             .site = site},
                            exchange.node.context().now(), link_lifetime);
  exchange.relay(
      exchange.node.context().store, SaveCredential{std::move(link)},
      [url = address.origin() + "/login#" + code](const Credential& stored) {
        return View{{"url", url}, {"expiresAt", format_instant(stored.expires_at)}};
      },
      201);
}

}  // namespace

void list_tokens(const Exchange& exchange) { exchange.read(ListTokens{}, tokens_view); }

void create_token(const Exchange& exchange) {
  const auto request = read_token_request(exchange.body);
  if (!request) {
    exchange.refuse({Fault::invalid, describe(request.error())});
    return;
  }
  auto [secret, token] = issue({.name = request->name, .role = request->role},
                               exchange.node.context().now(), request->lifetime);
  exchange.relay(
      exchange.node.context().store, SaveCredential{std::move(token)},
      [shown = std::move(secret), who = exchange.caller.name](const Credential& stored) {
        spdlog::info("{} created the token {}, as {}", who, stored.name, name_of(stored.role));
        auto view = token_view(stored);
        view["token"] = shown;
        return view;
      },
      201);
}

void revoke_token(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, RevokeToken{exchange.subject},
                 [who = exchange.caller.name](const Credential& revoked) {
                   spdlog::info("{} revoked the token {}", who, revoked.name);
                   return token_view(revoked);
                 });
}

void make_sign_in_link(const Exchange& exchange) {
  const auto config = exchange.node.context().config.get();
  if (!config->web) {
    exchange.refuse({Fault::not_found, "the config has no `web`"});
  } else if (exchange.node.mode() == NodeMode::on_demand) {
    exchange.refuse({Fault::conflict, "nothing serves " + config->web->url.origin() +
                                          " yet; start `troupe node`, and ask for a link again"});
  } else {
    send_link(exchange, config->web->url.origin(), config->web->url);
  }
}

void serve_locally(const Exchange& exchange) {
  const auto request = read_local_site_request(exchange.body);
  if (!request) {
    exchange.refuse({Fault::invalid, describe(request.error())});
    return;
  }
  auto opened = exchange.node.open_local_site(request->site, request->port);
  if (!opened) {
    exchange.refuse(opened.error());
    return;
  }
  const std::shared_ptr<http::Server> server = std::move(*opened);
  auto keeping = exchange;
  keeping.respond = [server, send = exchange.respond](http::Response response) {
    response.kept = response.status == 201 ? server : nullptr;
    send(std::move(response));
  };
  send_link(keeping, request->site, {false, "127.0.0.1", server->port()});
}

}  // namespace troupe
