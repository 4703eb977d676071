#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "drivers/posix/capture.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe {

using Words = std::vector<std::string>;

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

struct GitCall {
  std::string input;
  Words env;  // These NAME=VALUE entries apply to this call alone.
  std::size_t max_output = 1UL << 30;
  Duration timeout =
      std::chrono::minutes(30);  // The first fetch of a large repository needs that long.
};

struct GitError {
  enum class Kind : std::uint8_t {
    shortage,     // The machine is short of disk, memory or processes for now.
    interrupted,  // The work was cancelled, or the network failed.
    unexplained,  // git failed and named no cause that Troupe knows.
    denied,       // A server turned the token down.
    absent,       // What the command is about does not exist.
    refused,      // Trying again cannot help.
  };

  Kind kind = Kind::unexplained;
  std::string message;
};

// This class runs git for all of Troupe. Like a stream, it keeps its first error, and from then on
// runs nothing and returns nothing, so a series of commands needs one check at its end.
class Git {
 public:
  // `program` starts git, and each call adds its arguments to it. No hook or fsmonitor ever runs.
  explicit Git(Program program, CaptureOptions options = {});

  // These settings hold for all later calls. Without a value, the variable is removed.
  void set_variable(const std::string& name, const std::optional<std::string>& value);
  void set_config(const std::string& key, const std::string& value);
  void set_deadline(Deadline deadline) { deadline_ = deadline; }
  void enter(std::filesystem::path folder) { folder_ = std::move(folder); }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Waits for the folder's lock. Each command inherits it, so whoever has the lock knows that no
  // git of a node that was killed is still at work.
  void lock(const std::filesystem::path& folder);

  // Returns what the command printed. Any exit code but 0 is an error.
  std::string run(const Words& arguments, const GitCall& call = {});
  // Works like `run`, but returns only the first line.
  std::string line(const Words& arguments, const GitCall& call = {});
  // Works like `run`, for a command whose exit code 1 means "no" or "none".
  std::optional<std::string> ask(const Words& arguments, const GitCall& call = {});
  // Leaves the exit code to the caller. The code is -1 if the series has already failed.
  Captured attempt(const Words& arguments, const GitCall& call = {});

  void fail(GitError error);
  void fail_with(const Captured& ran);
  void refuse(std::string message) { fail({GitError::Kind::refused, std::move(message)}); }
  // Runs a file operation as a step of the series, unless the series has failed.
  void then(const auto& step) {
    if (const Result<Done> done = ok() ? step() : Done{}; !done) {
      fail_with(done.error());
    }
  }

  [[nodiscard]] bool ok() const { return !error_; }
  [[nodiscard]] const std::optional<GitError>& error() const { return error_; }

  // Returns the value, unless the series has failed. Fault::storage means that a retry may work.
  template <class T>
  [[nodiscard]] Result<T> result(T value) const {
    return error_ ? Result<T>(failure()) : std::move(value);
  }

 private:
  void fail_with(const Failure& failure);
  [[nodiscard]] tl::unexpected<Failure> failure() const;

  Program program_;
  std::filesystem::path folder_;
  CaptureOptions options_;
  Deadline deadline_;
  Fd lock_;
  std::optional<GitError> error_;
};

// Makes a call whose input is these paths, for `-z --stdin`.
GitCall with_paths(const std::set<std::string>& paths);

// Whether a program failed because the machine is short of disk, memory or processes.
bool ran_out_of_resources(const Captured& ran);

}  // namespace troupe
