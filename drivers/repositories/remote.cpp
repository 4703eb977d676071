#include "drivers/repositories/remote.hpp"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "drivers/posix/environment.hpp"

namespace troupe::repositories {
namespace {

using enum ForgeError::Kind;

// The routes and certificates of the node's other HTTP calls, under git's names.
Words route() {
  Words env;
  const auto pass = [&](const std::string& name, const Words& sources) {
    for (const auto& source : sources) {
      if (const auto value = env_value(source)) {
        env.push_back(name + '=' + *value);
        return;
      }
    }
  };
  pass("http_proxy", {"http_proxy", "HTTP_PROXY"});
  pass("https_proxy", {"https_proxy", "HTTPS_PROXY"});
  pass("all_proxy", {"all_proxy", "ALL_PROXY"});
  pass("GIT_SSL_CAINFO", {"GIT_SSL_CAINFO", "CURL_CA_BUNDLE", "SSL_CERT_FILE"});
  pass("GIT_PROXY_SSL_CAINFO", {"GIT_PROXY_SSL_CAINFO", "CURL_CA_BUNDLE", "SSL_CERT_FILE"});
  pass("GIT_SSL_CAPATH", {"GIT_SSL_CAPATH", "SSL_CERT_DIR"});
  const auto direct = env_value("no_proxy").value_or(env_value("NO_PROXY").value_or(""));
  env.push_back("no_proxy=" + (direct == "*" ? direct : "localhost,127.0.0.1,::1," + direct));
  env.emplace_back("GIT_HTTP_LOW_SPEED_LIMIT=1");
  env.push_back("GIT_HTTP_LOW_SPEED_TIME=" + env_value("GIT_HTTP_LOW_SPEED_TIME").value_or("120"));
  return env;
}

Captured call(Git& git, const Remote& remote, Words arguments, const Words& refs) {
  if (!remote.url.starts_with("http://") && !remote.url.starts_with("https://")) {
    git.refuse("a repository's address must start with https:// or http://");
  }
  if (remote.authorization.find_first_of("\r\n") != std::string::npos) {
    git.fail({denied, "the forge's token has a line break in it"});
  }
  const std::vector<std::pair<std::string, std::string>> settings{
      {"http." + remote.url + ".extraHeader", "Authorization: " + remote.authorization},
      {"http.followRedirects", "false"},  // git would send that header to the new host.
      {"fetch.unpackLimit", "1"}};        // Packs are few to link, and gc counts them.
  auto env = route();
  env.emplace_back("GIT_ALLOW_PROTOCOL=http:https");
  env.push_back(fmt::format("GIT_CONFIG_COUNT={}", settings.size()));
  for (std::size_t at = 0; at < settings.size(); ++at) {
    env.push_back(fmt::format("GIT_CONFIG_KEY_{}={}", at, settings[at].first));
    env.push_back(fmt::format("GIT_CONFIG_VALUE_{}={}", at, settings[at].second));
  }
  arguments.insert(arguments.end(), {"--", remote.url});
  arguments.insert(arguments.end(), refs.begin(), refs.end());
  return git.attempt(arguments, {.env = std::move(env)});
}

bool says(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto one) { return text.find(one) != text.npos; });
}

// 0 if git names none.
int http_status(std::string_view errors) {
  if (says(errors, {"could not read Username", "could not read Password", "Authentication fail"})) {
    return 401;
  }
  if (says(errors, {"fatal: repository '"})) {
    return 404;
  }
  int status = 0;
  for (const std::string_view lead : {"URL returned error: ", "RPC failed; HTTP "}) {
    if (const auto at = errors.rfind(lead); at != std::string::npos) {
      std::from_chars(errors.data() + at + lead.size(), errors.data() + errors.size(), status);
    }
  }
  return status;
}

// A server may repeat what it was sent.
std::string without_token(const std::string& text, const Remote& remote) {
  const auto token = remote.authorization.substr(remote.authorization.rfind(' ') + 1);
  return boost::replace_all_copy(text, token, "***");
}

ForgeError error_of(const Captured& ran, const Remote& remote) {
  const auto error = [&](ForgeError::Kind kind, std::string_view what) {
    return ForgeError{kind, without_token(fmt::format("{}: {}", what, ran.errors), remote)};
  };
  if (says(ran.output, {"[remote rejected]"})) {
    const bool broke =
        says(ran.output + ran.errors, {"unpacker error", "Internal Server Error", "No space left"});
    const auto reason = ran.output.substr(ran.output.find("[remote rejected]"));
    return error(broke ? passing : refused,
                 "the git server declined the push " + reason.substr(0, reason.find('\n')));
  }
  const int status = http_status(ran.errors);
  if (status == 401 || status == 403) {
    return error(denied, "the git server turned the token down; check it and its rights");
  }
  if (status == 404 || status == 410) {
    return error(absent, "the repository does not exist, or the token may not see it");
  }
  if (status / 100 == 3) {
    return error(refused, "the git server redirects; set the forge's url to where it leads");
  }
  if (status / 100 == 4 && status != 408 && status != 429) {
    return error(refused, "the git server declined");
  }
  return error(passing, "the transfer with the git server failed");
}

}  // namespace

Refs parse_refs(std::string_view lines) {
  Refs refs;
  for (const auto& line : layers::split(lines, '\n')) {
    if (!line.starts_with("ref: ")) {
      refs[line.substr(line.find('\t') + 1)] = line.substr(0, line.find('\t'));
    }
  }
  return refs;
}

RemoteState look_at_remote(Git& git, const Remote& remote, const std::string& ref) {
  const auto ran = call(git, remote, {"ls-remote", "--symref"}, {"HEAD", ref});
  if (ran.exit_code != 0) {
    git.fail(error_of(ran, remote));
  }
  RemoteState state{.refs = parse_refs(ran.output)};
  constexpr std::string_view lead = "ref: refs/heads/";
  for (const auto& line : layers::split(ran.output, '\n')) {
    if (line.starts_with(lead) && line.ends_with("\tHEAD")) {
      state.default_branch = line.substr(lead.size(), line.find('\t') - lead.size());
    }
  }
  if (!state.refs.contains("HEAD") || !is_ref_name(ref_of(state.default_branch))) {
    git.fail({absent, "the repository is empty or has no default branch; push a commit to it"});
  }
  return state;
}

bool fetch(Git& git, const Remote& remote, const Words& refspecs) {
  const auto ran = call(git, remote,
                        {"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules",
                         "--no-auto-gc", "--no-write-fetch-head"},
                        refspecs);
  // The last is Azure DevOps' code for an object that does not exist.
  if (ran.exit_code != 0 && !says(ran.errors, {"couldn't find remote ref", "not our ref",
                                               "unadvertised object", "TF401035"})) {
    git.fail(error_of(ran, remote));
  }
  return ran.exit_code == 0;
}

std::optional<ForgeError> send(Git& git, const Remote& remote, const std::string& commit,
                               const std::string& ref) {
  const auto ran = call(git, remote, {"push", "--porcelain"}, {commit + ':' + ref});
  return ran.exit_code == 0 ? std::nullopt : std::optional(error_of(ran, remote));
}

}  // namespace troupe::repositories
