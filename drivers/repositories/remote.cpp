#include "drivers/repositories/remote.hpp"

#include <algorithm>
#include <charconv>
#include <thread>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <openssl/evp.h>

#include "drivers/posix/environment.hpp"

namespace troupe::repositories {
namespace {

using enum GitError::Kind;

// Returns the proxies and certificates of the node's other HTTP calls, as git's variables.
Words proxy_variables() {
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

using Settings = std::vector<std::pair<std::string, std::string>>;

// The settings go through the environment, since every user can read a command line.
Words environment(Git& git, const Remote& remote, const Settings& settings) {
  if (!remote.url.starts_with("http://") && !remote.url.starts_with("https://")) {
    git.refuse("a repository's address must start with https:// or http://");
  }
  if (remote.authorization.find_first_of("\r\n") != std::string::npos) {
    git.fail({denied, "the forge's token has a line break in it"});
  }
  auto env = proxy_variables();
  env.emplace_back("GIT_ALLOW_PROTOCOL=http:https");
  env.push_back(fmt::format("GIT_CONFIG_COUNT={}", settings.size()));
  for (std::size_t at = 0; at < settings.size(); ++at) {
    env.push_back(fmt::format("GIT_CONFIG_KEY_{}={}", at, settings[at].first));
    env.push_back(fmt::format("GIT_CONFIG_VALUE_{}={}", at, settings[at].second));
  }
  return env;
}

// Returns the user and the password in a Basic authorization.
std::pair<std::string, std::string> login_of(const Remote& remote) {
  const auto code = remote.authorization.substr(remote.authorization.rfind(' ') + 1);
  std::vector<unsigned char> bytes(code.size() + 1);
  EVP_DecodeBlock(bytes.data(), reinterpret_cast<const unsigned char*>(code.data()),
                  static_cast<int>(code.size()));
  const std::string login(bytes.begin(), std::ranges::find(bytes, 0));
  return {login.substr(0, login.find(':')), login.substr(login.find(':') + 1)};
}

// An LFS server hands out a header of its own for each transfer, which a fixed header would
// duplicate. So git-lfs gets the token from a credential helper, for the forge's host alone.
Captured call_lfs(Git& git, const Remote& remote, const Words& arguments) {
  const auto server = remote.url + (remote.url.ends_with(".git") ? "" : ".git") + "/info/lfs";
  const auto site = remote.url.substr(0, remote.url.find('/', remote.url.find("//") + 2));
  auto env =
      environment(git, remote,
                  {{"lfs.url", server},
                   {"lfs.pushurl", server},
                   {"lfs." + server + ".access", "basic"},
                   {"lfs.locksverify", "false"},
                   {"lfs.transfer.maxretries", "2"},
                   {"credential." + site + ".helper",
                    R"(!printf 'username=%s\npassword=%s\n' "$LFS_USER" "$LFS_PASSWORD"; :)"}});
  const auto [user, password] = login_of(remote);
  env.insert(env.end(), {"LFS_USER=" + user, "LFS_PASSWORD=" + password});
  return git.attempt(arguments, {.env = std::move(env)});
}

bool says(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto one) { return text.find(one) != text.npos; });
}

bool is_transient_lfs_error(const Captured& ran) {
  return ran.exit_code != 0 &&
         (ran_out_of_resources(ran) ||
          says(ran.errors, {"Server error", "Rate limit", "connection refused", "connection reset",
                            "i/o timeout", ": EOF"}));
}

// Returns 0 if git's message names no status.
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

Captured call_once(Git& git, const Remote& remote, Words arguments, const Words& refs) {
  auto env = environment(
      git, remote,
      {{"http." + remote.url + ".extraHeader", "Authorization: " + remote.authorization},
       {"http.followRedirects", "false"},  // git would send that header to the new host.
       // Packs are kept, since they are few to link, and gc counts them.
       {"fetch.unpackLimit", "1"}});
  arguments.insert(arguments.end(), {"--", remote.url});
  arguments.insert(arguments.end(), refs.begin(), refs.end());
  return git.attempt(arguments, {.env = std::move(env)});
}

// GitHub's git server may not know an App's new token for some seconds, and then hides the
// repository. Such tokens begin with "ghs_".
Captured call(Git& git, const Remote& remote, const Words& arguments, const Words& refs) {
  constexpr int longest_pause = 4;
  const bool may_be_new = login_of(remote).second.starts_with("ghs_");
  auto ran = call_once(git, remote, arguments, refs);
  for (int pause = 1; may_be_new && pause <= longest_pause && ran.exit_code != 0; ++pause) {
    if (const int status = http_status(ran.errors); status != 401 && status != 404) {
      break;
    }
    std::this_thread::sleep_for(std::chrono::seconds(pause));
    ran = call_once(git, remote, arguments, refs);
  }
  return ran;
}

// The token is masked, since a server may echo what it was sent.
std::string without_token(const std::string& text, const Remote& remote) {
  const auto token = remote.authorization.substr(remote.authorization.rfind(' ') + 1);
  return boost::replace_all_copy(boost::replace_all_copy(text, token, "***"),
                                 login_of(remote).second, "***");
}

GitError error_of(const Captured& ran, const Remote& remote) {
  const auto error = [&](GitError::Kind kind, std::string_view what) {
    return GitError{kind, without_token(fmt::format("{}: {}", what, ran.errors), remote)};
  };
  if (says(ran.output, {"[remote rejected]"})) {
    const bool broke =
        says(ran.output + ran.errors,
             {"unpacker error", "Internal Server Error", "No space left",
              "fatal error in commit_refs", "Unable to determine if workflow can be created"});
    const auto reason = ran.output.substr(ran.output.find("[remote rejected]"));
    return error(broke ? interrupted : refused,
                 "the git server declined the push " + reason.substr(0, reason.find('\n')));
  }
  if (ran_out_of_resources(ran)) {
    return error(shortage, "git failed");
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
  return error(interrupted, "the transfer with the git server failed");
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
  // TF401035 is Azure DevOps' code for an object that does not exist.
  if (ran.exit_code != 0 && !says(ran.errors, {"couldn't find remote ref", "not our ref",
                                               "unadvertised object", "TF401035"})) {
    git.fail(error_of(ran, remote));
  }
  return ran.exit_code == 0;
}

std::optional<GitError> send(Git& git, const Remote& remote, const std::string& commit,
                             const std::string& ref) {
  const auto ran = call(git, remote, {"push", "--porcelain"}, {commit + ':' + ref});
  return ran.exit_code == 0 ? std::nullopt : std::optional(error_of(ran, remote));
}

std::string fetch_lfs(Git& git, const Remote& remote, const Words& commits) {
  Words arguments{"lfs", "fetch", remote.url};
  arguments.insert(arguments.end(), commits.begin(), commits.end());
  const auto ran = call_lfs(git, remote, arguments);
  if (is_transient_lfs_error(ran)) {
    git.fail(error_of(ran, remote));
  }
  return says(ran.errors, {"is not a git command"})
             ? "git-lfs is not on the node's PATH"
             : without_token(ran.errors.substr(0, ran.errors.find('\n')), remote);
}

void send_lfs(Git& git, const Remote& remote, const Words& objects) {
  constexpr long batch_size = 500;
  for (auto next = objects.begin(); next != objects.end();) {
    Words arguments{"lfs", "push", "--object-id", remote.url};
    const auto end = std::ranges::next(next, batch_size, objects.end());
    arguments.insert(arguments.end(), std::exchange(next, end), end);
    if (const auto ran = call_lfs(git, remote, arguments); ran.exit_code != 0) {
      git.fail({is_transient_lfs_error(ran) ? interrupted : refused,
                without_token("the LFS objects could not be pushed: " + ran.errors, remote)});
    }
  }
}

}  // namespace troupe::repositories
