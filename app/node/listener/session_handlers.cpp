// These handlers sign people in with a link or through a forge, and out again.

#include <spdlog/spdlog.h>

#include "app/api/access_json.hpp"
#include "app/api/responses.hpp"
#include "app/node/call.hpp"
#include "app/node/credentials.hpp"
#include "app/node/listener/handlers.hpp"
#include "app/node/node.hpp"
#include "drivers/forges/oauth.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/json_members.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr Duration sign_in_time = 10min;
constexpr Duration forge_session_lifetime = std::chrono::days(7);
// Nobody can revoke such a session, so it is short.
constexpr Duration link_session_lifetime = 24h;

http::Response session_response(const Site& site, const Result<Caller>& caller) {
  if (!caller && caller.error().fault != Fault::unauthenticated) {
    return error_response(caller.error());
  }
  return json_response(
      session_view(caller ? std::optional(*caller) : std::nullopt, site.web.login));
}

http::Response with_cookie(http::Response response, const std::string& setting) {
  response.headers["Set-Cookie"] = setting;
  return response;
}

http::Response redirect_to(const std::string& url) {
  return {303, "", "text/plain", {{"Location", url}}};
}

http::Response sign_in_problem(const Site& site, const char* problem) {
  return redirect_to(site.web.url.origin() + "/login?problem=" + problem);
}

forges::SignInAttempt attempt_on(const Site& site, std::string verifier) {
  return {site.web.url.origin() + "/auth/callback", std::move(verifier)};
}

// The config that the site was read from may have been replaced since.
std::optional<Forge> login_forge(const PublicRequest& request) {
  const auto config = request.node.context().config.get();
  const auto forge = config->forges.find(request.site.value().web.login.value_or(ForgeName{}));
  return forge != config->forges.end() && forge->second.oauth ? std::optional(forge->second)
                                                              : std::nullopt;
}

void open_session(const PublicRequest& request, const Person& person, const std::string& next) {
  auto& node = request.node;
  const auto& site = request.site.value();
  node.write_access().forget(site.web.login.value(), person);
  auto session = issue({.kind = CredentialKind::session,
                        .name = person.login,
                        .role = AccessRole::operate,
                        .site = site.id,
                        .forge = site.web.login,
                        .account = person.id},
                       node.context().now(), forge_session_lifetime);
  call(node.system(), node.context().store, SaveCredential{session.stored},
       [respond = request.respond, site, next, secret = session.secret](const auto& stored) {
         respond(stored ? with_cookie(
                              redirect_to(site.web.url.origin() + safe_path(next)),
                              cookie_setting(site, Cookie::session, secret, forge_session_lifetime))
                        : plain_answer(503, "the store fails or does not answer"));
       });
}

}  // namespace

void show_session(const PublicRequest& request) {
  authenticate(request, [request](const Result<Caller>& caller) {
    request.respond(session_response(request.site.value(), caller));
  });
}

// Another site must not sign a visitor in as someone else. A client that is no browser names none.
void redeem_link(const PublicRequest& request) {
  const auto& site = request.site.value();
  if (request.headers.contains("origin") && !is_own_origin(site, request.header("origin"))) {
    request.respond(error_response(foreign_origin(site).value()));
    return;
  }
  const auto body = parse_foreign(request.body);
  const std::string code(lenient::text_of(lenient::member(body, "code")));
  const auto session = issue({.kind = CredentialKind::session, .site = site.id},
                             request.node.context().now(), link_session_lifetime);
  const auto cookie = cookie_setting(site, Cookie::session, session.secret, link_session_lifetime);
  call(request.node.system(), request.node.context().store,
       RedeemLink{hash_of_secret(code), session.stored},
       [respond = request.respond, site, cookie](const Result<Credential>& stored) {
         respond(stored
                     ? with_cookie(session_response(site, Caller{stored->name, stored->role, {}}),
                                   cookie)
                     : error_response(stored.error()));
       });
}

void end_session(const PublicRequest& request) {
  const auto& site = request.site.value();
  if (!is_own_origin(site, request.header("origin"))) {
    request.respond(error_response(foreign_origin(site).value()));
    return;
  }
  call(request.node.system(), request.node.context().store,
       EndSession{hash_of_secret(cookie_value(site, Cookie::session, request.header("cookie")))},
       [respond = request.respond, site](const Result<Done>& ended) {
         respond(ended ? with_cookie(json_response(session_view({}, site.web.login)),
                                     cookie_setting(site, Cookie::session, "", {}))
                       : error_response(ended.error()));
       });
}

// The browser keeps all that belongs to the attempt, so any node of a cluster can finish it.
void begin_sign_in(const PublicRequest& request) {
  const auto& site = request.site.value();
  const auto forge = login_forge(request);
  if (!forge) {
    request.respond(plain_answer(404, "nobody signs in through a forge here; see `troupe web`"));
    return;
  }
  const auto attempt = attempt_on(site, new_secret());
  const Query kept{{"verifier", attempt.verifier}, {"next", safe_path(request.parameter("next"))}};
  request.respond(
      with_cookie(redirect_to(forges::authorization_url(*forge, attempt)),
                  cookie_setting(site, Cookie::sign_in, query_text(kept), sign_in_time)));
}

void finish_sign_in(const PublicRequest& request) {
  const auto& site = request.site.value();
  auto kept = parse_query(cookie_value(site, Cookie::sign_in, request.header("cookie")));
  const auto attempt = attempt_on(site, kept["verifier"]);
  const auto forge = login_forge(request);
  if (!forge || attempt.verifier.empty() ||
      !forges::same_secret(attempt.state(), request.parameter("state"))) {
    request.respond(sign_in_problem(site, "expired"));
    return;
  }
  if (request.parameter("code").empty()) {
    request.respond(sign_in_problem(site, "denied"));
    return;
  }
  const auto refuse = [respond = request.respond, site](const auto& failure) {
    spdlog::warn("someone could not sign in: {}", failure.message);
    respond(sign_in_problem(site, "forge"));
  };
  request.node.sign_in_threads().post(
      {[=, settings = *forge, next = kept["next"]]() -> RequestThreads::Reply {
         return [=, person = forges::who_signed_in(settings, attempt, request.parameter("code"))] {
           person ? open_session(request, *person, next) : refuse(person.error());
         };
       },
       refuse, 1min});
}

}  // namespace troupe
