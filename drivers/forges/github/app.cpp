#include "drivers/forges/github/app.hpp"

#include <algorithm>
#include <memory>
#include <string_view>

#include <fmt/format.h>
#include <openssl/pem.h>

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/github/token_check.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {
namespace {

using namespace std::chrono_literals;
using Kind = ForgeError::Kind;

// A token that is handed out must outlast a long fetch or push.
constexpr auto min_token_lifetime = 15min;

// A new token takes some seconds to reach all of GitHub's servers.
constexpr auto token_spreads_in = 8s;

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

std::string read_installation_id(const Field& installation) { return installation["id"].id(); }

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

// Troupe works with the versions 2022-11-28 and 2026-03-10. An Enterprise Server may have either
// one alone, and uses its oldest for a call that names none.
Rest rest_with(const std::string& root, const std::string& token) {
  Rest rest{
      .root = root,
      .headers = {{"Authorization", "Bearer " + token}, {"Accept", "application/vnd.github+json"}},
      .secret = token};
  if (!root.ends_with("/api/v3")) {
    rest.headers["X-GitHub-Api-Version"] = "2026-03-10";
  }
  return rest;
}

ForgeResult<Rest> App::as_installation_for(const RepositoryRef& repository) {
  {
    const std::scoped_lock lock(mutex_);
    const auto soon = wall_time() + min_token_lifetime;
    std::erase_if(tokens_, [&](const auto& entry) { return entry.second.expires < soon; });
    if (const auto known = tokens_.find(repository.full_name); known != tokens_.end()) {
      return known->second.rest;
    }
  }
  return new_token(repository).map([&](const Token& token) {
    const std::scoped_lock lock(mutex_);
    tokens_[repository.full_name] = token;
    return token.rest;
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
      const auto id =
          rest.get(accounts + url_encoded(owner) + "/installation", read_installation_id);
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

ForgeResult<Rest> App::as_reader_of_issues(const RepositoryRef& repository) const {
  return with_jwt().and_then([&](const Rest& app) {
    return read_installation(app, repository, read_installation_id)
        .and_then([&](const std::string& id) {
          return ask_for_token(app, id, R"({"permissions":{"issues":"read"}})");
        })
        .map([](const Token& token) { return token.rest; });
  });
}

ForgeResult<App::Token> App::ask_for_token(const Rest& app, const std::string& installation,
                                           std::string limits) const {
  const Call call{"POST",
                  fmt::format("/app/installations/{}/access_tokens", url_encoded(installation)),
                  std::move(limits)};
  return app.ask(call, [&](const Field& made) {
    Token token{rest_with(root_, made["token"].text()), read_time(made["expires_at"])};
    token.rest.token_known_by = wall_time() + token_spreads_in;
    return token;
  });
}

ForgeResult<Rest> App::with_metadata_token(const Rest& app, const std::string& installation) const {
  return ask_for_token(app, installation, R"({"permissions":{"metadata":"read"}})")
      .map([](const Token& token) { return token.rest; });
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
    return {failed_with(findings.error(), "check url, app.id, app.key and the clock")};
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
  const auto id = read_installation(*rest, repository, read_installation_id);
  if (!id) {
    return failure_of(id);
  }
  const auto name = repository.full_name.substr(repository.full_name.find('/') + 1);
  auto token = ask_for_token(*rest, *id, to_text(Json{{"repositories", Json::array({name})}}));
  if (token || token.error().kind != Kind::refused) {
    return token;
  }
  // A former name still leads to the repository in a path, but not in this list.
  return with_metadata_token(*rest, *id)
      .and_then([&](const Rest& reader) {
        return reader.get(path_of(repository), [](const Field& it) { return it["id"].number(); });
      })
      .and_then([&](std::int64_t number) {
        return ask_for_token(*rest, *id, to_text(Json{{"repository_ids", Json::array({number})}}));
      });
}

}  // namespace troupe::forges::github
