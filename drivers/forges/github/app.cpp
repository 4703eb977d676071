#include "drivers/forges/github/app.hpp"

#include <algorithm>
#include <memory>
#include <string_view>

#include <fmt/format.h>
#include <openssl/pem.h>

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {
namespace {

using namespace std::chrono_literals;
using Kind = ForgeError::Kind;

// A token that is handed out must outlast a long fetch or push.
constexpr auto min_token_lifetime = 15min;

std::string base64url(std::string_view bytes) {
  auto text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::optional<std::string> sign_rs256(const std::string& pem, const std::string& text) {
  const auto no_password = [](char*, int, int, void*) {
    return -1;
  };  // This stops OpenSSL's prompt.
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(source.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  if (!key || EVP_PKEY_is_a(key.get(), "RSA") != 1) {
    return std::nullopt;
  }
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  auto size = static_cast<std::size_t>(EVP_PKEY_get_size(key.get()));
  std::string signature(size, '\0');
  const bool done =
      EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size()) == 1;
  return done ? std::optional(signature) : std::nullopt;
}

// An App's JWT may be valid for ten minutes at most. A minute is left at each end for clocks that
// differ.
ForgeResult<std::string> make_jwt(const std::string& issuer, const std::string& key) {
  const auto now = std::chrono::floor<std::chrono::seconds>(wall_time()).time_since_epoch();
  const auto number = reading::parse_number<std::int64_t>(issuer);  // A client id is no number.
  const Json claims{{"iat", (now - 1min).count()},
                    {"exp", (now + 9min).count()},
                    {"iss", number ? Json(*number) : Json(issuer)}};
  const auto text = base64url(R"({"alg":"RS256","typ":"JWT"})") + "." + base64url(to_text(claims));
  const auto signature = sign_rs256(key, text);
  if (!signature) {
    return forge_error(Kind::denied, "app.key must be the whole .pem file that GitHub generated");
  }
  return text + "." + base64url(*signature);
}

template <class Read>
auto read_installation(const Rest& rest, const RepositoryRef& repository, Read read) {
  auto answer = rest.get(path_of(repository) + "/installation", read);
  if (!answer && answer.error().kind == Kind::absent) {
    answer = forge_error(Kind::denied, "the App is not installed on " + repository.full_name);
  }
  return answer;
}

// Only some rules need these permissions, so an App without them is still in order. Its tokens ask
// for no permission by name, and get those that the installation has.
std::string note_on_optional_permissions(const Field& permissions) {
  std::vector<std::string_view> lacking;
  if (!permissions["actions"]) {
    lacking.emplace_back("read actions");
  }
  if (!permissions["checks"]) {
    lacking.emplace_back("read checks");
  }
  if (permissions["statuses"].text_or_empty() != "write") {
    lacking.emplace_back("write commit statuses");
  }
  return lacking.empty() ? ""
                         : fmt::format("; for `ci` rules and `status`, also let it {}",
                                       fmt::join(lacking, ", "));
}

Finding judge(const Field& installation, const std::string& where) {
  if (installation["suspended_at"]) {
    return {false, fmt::format("the App is suspended on {}; lift that in its settings", where)};
  }
  std::string lacking;
  for (const std::string right : {"contents", "issues", "pull_requests"}) {
    if (installation["permissions"][right].text_or_empty() != "write") {
      lacking += (lacking.empty() ? "" : ", ") + right;
    }
  }
  if (lacking.empty()) {
    return {true, fmt::format("the App may write contents, issues and pull requests on {}{}", where,
                              note_on_optional_permissions(installation["permissions"]))};
  }
  return {false, fmt::format("on {} the App may not write {}; grant that in its permissions, and "
                             "accept the change where it is installed",
                             where, lacking)};
}

}  // namespace

Rest rest_with(const std::string& root, const std::string& token) {
  return {.root = root,
          .headers = {{"Authorization", "Bearer " + token},
                      {"Accept", "application/vnd.github+json"},
                      {"X-GitHub-Api-Version", "2022-11-28"}},
          .secret = token};
}

ForgeResult<std::string> App::token_for(const RepositoryRef& repository) {
  {
    const std::scoped_lock lock(mutex_);
    const auto soon = wall_time() + min_token_lifetime;
    std::erase_if(tokens_, [&](const auto& entry) { return entry.second.expires < soon; });
    if (const auto known = tokens_.find(repository.full_name); known != tokens_.end()) {
      return known->second.text;
    }
  }
  return new_token(repository).map([&](const Token& token) {
    const std::scoped_lock lock(mutex_);
    tokens_[repository.full_name] = token;
    return token.text;
  });
}

void App::forget(const RepositoryRef& repository) {
  const std::scoped_lock lock(mutex_);
  tokens_.erase(repository.full_name);
}

ForgeResult<std::string> App::bot_login() const {
  return with_jwt().and_then([](const Rest& rest) {
    return rest.get("/app", [](const Field& app) { return app["slug"].text() + "[bot]"; });
  });
}

ForgeResult<Rest> App::as_any_installation() const {
  return with_jwt().and_then([&](const Rest& rest) -> ForgeResult<Rest> {
    const auto ids = rest.list("/app/installations?per_page=100", [](const Field& installation) {
      return installation["suspended_at"] ? "" : installation["id"].id();
    });
    if (!ids) {
      return failure_of(ids);
    }
    const auto id = std::ranges::find_if_not(*ids, &std::string::empty);
    if (id == ids->end()) {
      return forge_error(Kind::denied, "the App is installed nowhere");
    }
    return with_metadata_token(rest, *id);
  });
}

ForgeResult<Rest> App::as_installation_on(const std::string& owner) const {
  return with_jwt().and_then([&](const Rest& rest) -> ForgeResult<Rest> {
    for (const std::string accounts : {"/orgs/", "/users/"}) {
      const auto id = rest.get(accounts + url_encoded(owner) + "/installation",
                               [](const Field& installation) { return installation["id"].id(); });
      if (id) {
        return with_metadata_token(rest, *id);
      }
      if (id.error().kind != Kind::absent) {
        return failure_of(id);
      }
    }
    return forge_error(Kind::absent, "the App is installed on no account named " + owner);
  });
}

ForgeResult<Rest> App::with_metadata_token(const Rest& app, const std::string& installation) const {
  const Call call{"POST",
                  fmt::format("/app/installations/{}/access_tokens", url_encoded(installation)),
                  R"({"permissions":{"metadata":"read"}})"};
  return app.ask(call, [&](const Field& made) { return rest_with(root_, made["token"].text()); });
}

std::vector<Finding> App::check(const std::vector<std::string>& repositories) const {
  const auto rest = with_jwt();
  if (!rest) {
    return {{false, rest.error().message}};
  }
  auto findings = rest->list("/app/installations?per_page=100", [](const Field& installation) {
    return judge(installation, installation["account"]["login"].text_or_empty());
  });
  if (!findings) {
    return {{false, findings.error().message + "; check url, app.id, app.key and the clock"}};
  }
  if (findings->empty()) {
    return {{false, "the App is installed nowhere; install it on your repositories"}};
  }
  if (!repositories.empty()) {
    findings->clear();
  }
  for (const auto& name : repositories) {
    const auto finding =
        read_installation(*rest, {name}, [&](const Field& found) { return judge(found, name); });
    findings->push_back(finding ? *finding : Finding{false, finding.error().message});
  }
  return *findings;
}

ForgeResult<Rest> App::with_jwt() const {
  return read_token(settings_.key)
      .and_then([&](const std::string& key) { return make_jwt(settings_.id, key); })
      .map([&](const std::string& token) { return rest_with(root_, token); });
}

ForgeResult<App::Token> App::new_token(const RepositoryRef& repository) const {
  const auto rest = with_jwt();
  if (!rest) {
    return failure_of(rest);
  }
  const auto id =
      read_installation(*rest, repository, [](const Field& found) { return found["id"].number(); });
  if (!id) {
    return failure_of(id);
  }
  const auto name = repository.full_name.substr(repository.full_name.find('/') + 1);
  const Call call{"POST", fmt::format("/app/installations/{}/access_tokens", *id),
                  to_text(Json{{"repositories", Json::array({name})}})};
  return rest->ask(call, [](const Field& token) {
    return Token{token["token"].text(), read_time(token["expires_at"])};
  });
}

}  // namespace troupe::forges::github
