#include "drivers/forges/oauth.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/proof.hpp"
#include "drivers/forges/rest.hpp"
#include "drivers/http/query.hpp"
#include "messages/text/wording.hpp"

namespace troupe::forges {
namespace {

std::string challenge_for(const std::string& verifier) {
  auto text = to_base64(sha256(verifier));
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

// GitHub refuses a code with status 200, so the status alone says nothing.
ForgeResult<std::string> redeem_code(const std::string& url, const Query& form) {
  const auto answer = http::fetch(
      {"POST",
       url,
       {{"Accept", "application/json"}, {"Content-Type", "application/x-www-form-urlencoded"}},
       query_text(form)});
  if (!answer) {
    return forge_error(ForgeError::Kind::transient, answer.error().message);
  }
  const auto json = Field::parse(answer->body);
  if (auto token = json["access_token"].text_or_empty(); !token.empty()) {
    return token;
  }
  return forge_error(ForgeError::Kind::denied,
                     fmt::format("the forge answered {} and gave no token: {} {}", answer->status,
                                 reading::excerpt(json["error"].text_or_empty()),
                                 reading::excerpt(json["error_description"].text_or_empty())));
}

}  // namespace

std::string SignInAttempt::state() const { return to_hex(hmac_sha256(verifier, "state")); }

std::string authorization_url(const Forge& settings, const SignInAttempt& attempt) {
  const auto endpoints = driver_of(settings.type).oauth(settings);
  return with_query(endpoints.authorize, {{"response_type", "code"},
                                          {"client_id", settings.oauth.value().id},
                                          {"redirect_uri", attempt.redirect_uri},
                                          {"scope", endpoints.scope},
                                          {"state", attempt.state()},
                                          {"code_challenge", challenge_for(attempt.verifier)},
                                          {"code_challenge_method", "S256"}});
}

ForgeResult<Person> who_signed_in(const Forge& settings, const SignInAttempt& attempt,
                                  const std::string& code) {
  const auto endpoints = driver_of(settings.type).oauth(settings);
  const auto& application = settings.oauth.value();
  return read_token(application.secret)
      .and_then([&](const std::string& secret) {
        return redeem_code(endpoints.token, {{"grant_type", "authorization_code"},
                                             {"client_id", application.id},
                                             {"client_secret", secret},
                                             {"code", code},
                                             {"redirect_uri", attempt.redirect_uri},
                                             {"code_verifier", attempt.verifier}});
      })
      .and_then([&](const std::string& token) {
        const auto last = endpoints.user.rfind('/');
        const Rest rest{
            endpoints.user.substr(0, last), {{"Authorization", "Bearer " + token}}, token};
        return rest.get(endpoints.user.substr(last), [&](const Field& user) {
          return Person{user["id"].id(), user[endpoints.login_member].text()};
        });
      });
}

}  // namespace troupe::forges
