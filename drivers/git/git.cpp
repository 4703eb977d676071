#include "drivers/git/git.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <boost/algorithm/string/predicate.hpp>

#include "drivers/posix/folder_lock.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using enum GitError::Kind;

bool mentions(const std::string& text, const auto& phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return boost::icontains(text, phrase); });
}

}  // namespace

Git::Git(Program program, CaptureOptions options)
    : program_(std::move(program)), options_(options) {
  set_variable("LC_ALL", "C");  // Troupe parses some of git's messages.
  set_config("core.hooksPath", "/dev/null");
  set_config("core.fsmonitor", "false");
  set_config("core.splitIndex", "false");
}

void Git::set_variable(const std::string& name, const std::optional<std::string>& value) {
  std::erase_if(program_.env, [&](const auto& entry) { return entry.starts_with(name + '='); });
  if (value) {
    program_.env.push_back(name + '=' + *value);
  }
}

void Git::set_config(const std::string& key, const std::string& value) {
  program_.argv.insert(program_.argv.end(), {"-c", key + '=' + value});
}

void Git::lock(const std::filesystem::path& folder) {
  then([&] {
    return lock_folder(folder, GitCall{}.timeout).map([&](Fd locked) {
      lock_ = std::move(locked);
      options_.lock = lock_.get();
      return Done{};
    });
  });
}

Captured Git::attempt(const Words& arguments, const GitCall& call) {
  if (error_) {
    return {.exit_code = -1};
  }
  auto program = program_;
  // git enters the folder itself, so that a missing folder is not taken for a failure to start.
  if (!folder_.empty()) {
    program.argv.insert(program.argv.end(), {"-C", folder_});
  }
  program.argv.insert(program.argv.end(), arguments.begin(), arguments.end());
  for (const auto& variable : call.env) {
    const auto name = variable.substr(0, variable.find('=') + 1);
    std::erase_if(program.env, [&](const auto& entry) { return entry.starts_with(name); });
    program.env.push_back(variable);
  }
  const auto now = std::chrono::steady_clock::now();
  const auto left = std::chrono::ceil<Duration>(deadline_.value_or(now + call.timeout) - now);
  auto ran = capture(program, std::clamp(left, Duration(1), call.timeout), call.input,
                     call.max_output, options_);
  if (!ran) {
    fail_with(ran.error());
    return {.exit_code = -1};
  }
  return std::move(*ran);
}

std::string Git::run(const Words& arguments, const GitCall& call) {
  auto ran = attempt(arguments, call);
  if (ran.exit_code != 0) {
    fail_with(ran);
    return "";
  }
  return std::move(ran.output);
}

std::string Git::line(const Words& arguments, const GitCall& call) {
  const auto output = run(arguments, call);
  return output.substr(0, output.find('\n'));
}

std::optional<std::string> Git::ask(const Words& arguments, const GitCall& call) {
  auto ran = attempt(arguments, call);
  if (ran.exit_code > 1 || (ran.exit_code == 1 && ran_out_of_resources(ran))) {
    fail_with(ran);
  }
  return ran.exit_code == 0 ? std::optional(std::move(ran.output)) : std::nullopt;
}

void Git::fail(GitError error) {
  if (!error_) {
    error_ = std::move(error);
  }
}

void Git::fail_with(const Captured& ran) {
  const bool lasts = mentions(ran.errors, std::array{"invalid path", "File name too long"});
  const auto kind = lasts ? refused : unexplained;
  fail({ran_out_of_resources(ran) ? shortage : kind,
        ran.errors.empty() ? "git ended with status " + std::to_string(ran.exit_code)
                           : "git failed: " + ran.errors});
}

void Git::fail_with(const Failure& failure) {
  const auto kind = failure.fault == Fault::unavailable ? interrupted : refused;
  fail({failure.fault == Fault::storage ? shortage : kind, failure.message});
}

tl::unexpected<Failure> Git::failure() const {
  const bool is_transient = error_->kind == shortage || error_->kind == interrupted;
  return troupe::fail(is_transient ? Fault::storage : Fault::conflict, error_->message);
}

GitCall with_paths(const std::set<std::string>& paths) {
  GitCall call;
  for (const auto& path : paths) {
    call.input.append(path).push_back('\0');
  }
  return call;
}

// For an index, a ref or a config that it cannot write, git does not give the system's words.
bool ran_out_of_resources(const Captured& ran) {
  constexpr std::array phrases{"Resource temporarily unavailable",
                               "Cannot fork",
                               "can't fork",
                               "Cannot allocate memory",
                               "Out of memory",
                               "No space left",
                               "Out of diskspace",
                               "couldn't write",
                               "failed to write new configuration file",
                               "quota exceeded",
                               "Too many open files",
                               "Input/output error"};
  return ran.exit_code == 128 + SIGKILL || mentions(ran.errors, phrases);
}

}  // namespace troupe
