#include <algorithm>
#include <cstdlib>
#include <mutex>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "drivers/posix/environment.hpp"

namespace troupe::cli {
namespace {

Result<http::Remote> remote_from(const std::optional<std::string>& url,
                                 const std::optional<std::string>& token) {
  if (!url) {
    return fail(Fault::invalid,
                "TROUPE_TOKEN is set, but TROUPE_URL is not; set both for a remote node, or "
                "neither for the local project");
  }
  if (!token) {
    return fail(Fault::invalid,
                "TROUPE_URL is set, but TROUPE_TOKEN is not; an admin makes a token with `troupe "
                "token create`");
  }
  const auto base = http::base_url(*url);
  if (!base) {
    return fail(Fault::invalid, "TROUPE_URL " + base.error().message);
  }
  auto word = boost::trim_copy(*token);
  if (word.empty() || std::ranges::any_of(word, [](char c) { return c <= ' ' || c > '~'; })) {
    return fail(Fault::invalid,
                "TROUPE_TOKEN must be one word, as `troupe token create` prints it");
  }
  return http::Remote{*base, std::move(word)};
}

// Whoever stands in a folder has chosen its config, but may not know who wrote it.
void note_other_owner(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) == 0 && status.st_uid != 0 && status.st_uid != ::geteuid()) {
    static std::once_flag told;
    std::call_once(told, [&] {
      tell("note: " + file.string() +
           " belongs to another user; if you trust it, name it with -c or TROUPE_CONFIG");
    });
  }
}

}  // namespace

Result<Invocation> with_environment(Invocation call) {
  const auto url = env_value("TROUPE_URL");
  const auto token = env_value("TROUPE_TOKEN");
  ::unsetenv("TROUPE_TOKEN");  // NOLINT(concurrency-mt-unsafe): no thread has started
  if (!url && !token) {
    return call;
  }
  if (url && call.config_file) {
    return fail(Fault::invalid,
                "-c names a local project, and TROUPE_URL a remote node; use one of the two");
  }
  return remote_from(url, token).map([&](http::Remote remote) {
    call.remote = std::move(remote);
    return call;
  });
}

Result<Done> Invocation::require_local() const {
  if (remote) {
    return fail(Fault::invalid,
                fmt::format("`troupe {}` works only on the node's machine, and TROUPE_URL names "
                            "{}; unset TROUPE_URL and TROUPE_TOKEN to use it here",
                            command, remote->url));
  }
  return Done{};
}

Result<Project> Invocation::project() const {
  auto found = require_local().and_then([&](Done) { return as_result(find_project(config_file)); });
  if (found && found->file && !config_file && !env_value("TROUPE_CONFIG")) {
    note_other_owner(*found->file);
  }
  return found;
}

Result<Config> Invocation::config() const {
  return project().and_then([](const Project& found) { return as_result(load_config(found)); });
}

Result<std::filesystem::path> Invocation::state() const {
  return project().and_then([](const Project& found) { return as_result(find_state(found)); });
}

std::string Invocation::place() const {
  if (remote) {
    return "at " + remote->url;
  }
  const auto found = project().value_or(Project{});
  return found.file ? "in the project of " + found.file->string()
                    : "in " + found.root.string() + ", which has no troupe.yaml in it or above it";
}

}  // namespace troupe::cli
