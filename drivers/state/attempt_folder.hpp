#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "messages/ids.hpp"

namespace troupe {

// Between runs, these folders hold the copies of folders and the work trees of hosted repositories.
inline std::filesystem::path copies_folder(const std::filesystem::path& state) {
  return state / "copies";
}
inline std::filesystem::path spares_folder(const std::filesystem::path& state) {
  return state / "spares";
}

inline std::filesystem::path mirrors_folder(const std::filesystem::path& state) {
  return state / "mirrors";
}

inline std::filesystem::path setups_folder(const std::filesystem::path& state) {
  return state / "setups";
}

// This folder remembers the check's result for each commit that a family began on.
inline std::filesystem::path base_checks_folder(const std::filesystem::path& state) {
  return state / "base-checks";
}

// This folder lists, for each user's folder, what jobs changed there and nobody has committed.
inline std::filesystem::path applied_folder(const std::filesystem::path& state) {
  return state / "applied";
}

inline std::filesystem::path execs_folder(const std::filesystem::path& state) {
  return state / "execs";
}

// An AttemptFolder names the files of one attempt.
class AttemptFolder {
 public:
  using Path = std::filesystem::path;

  explicit AttemptFolder(Path root) : root_(std::move(root)) {}
  AttemptFolder(const Path& state, const AttemptId& attempt)
      : root_(parent(state) / label(attempt)) {}

  static Path parent(const Path& state) { return state / "attempts"; }

  // The folder is also the lock, which the keeper holds for as long as it lives.
  [[nodiscard]] const Path& root() const { return root_; }

  [[nodiscard]] Path prompt() const { return root_ / "prompt.md"; }
  [[nodiscard]] Path instructions() const { return root_ / "instructions.md"; }
  [[nodiscard]] Path event() const { return root_ / "event.json"; }
  [[nodiscard]] Path capsule() const { return root_ / "capsule.yaml"; }
  [[nodiscard]] Path notes() const { return root_ / "workspace.md"; }
  [[nodiscard]] Path mounts_advice() const { return root_ / "mounts-advice.txt"; }
  [[nodiscard]] Path diff() const { return root_ / "changes.diff"; }
  [[nodiscard]] Path decisions() const { return root_ / "DECISIONS.md"; }
  [[nodiscard]] Path check_log() const { return root_ / "check.log"; }
  [[nodiscard]] Path project() const { return root_ / "project.json"; }
  [[nodiscard]] Path record() const { return root_ / "process.json"; }
  [[nodiscard]] Path briefing() const { return root_ / "briefing.json"; }
  [[nodiscard]] Path earlier_run() const { return root_ / "earlier-run.md"; }
  [[nodiscard]] Path scratch_workspace() const { return root_ / "workspace"; }

  // The snapshot and the baseline record the state before the family began. They are in the folder
  // of its first attempt.
  [[nodiscard]] Path snapshot() const { return root_ / "heritage.json"; }
  [[nodiscard]] Path baseline() const { return root_ / "baseline"; }

  [[nodiscard]] Path layer() const { return root_ / "layer"; }
  // This set-up layer was made for this attempt alone.
  [[nodiscard]] Path own_setup() const { return root_ / "setup"; }
  [[nodiscard]] Path temporary() const { return root_ / "tmp"; }
  [[nodiscard]] Path blank() const { return root_ / "blank"; }

  // Where a driver names its logs otherwise, these are links to them.
  [[nodiscard]] Path stdout_log() const { return root_ / "stdout.log"; }
  [[nodiscard]] Path stderr_log() const { return root_ / "stderr.log"; }

  // Messages arrive here while the job is at work, which can only read them.
  [[nodiscard]] Path inbox() const { return root_ / "inbox"; }
  [[nodiscard]] Path message(int number) const {
    return inbox() / (std::to_string(number) + ".md");
  }
  [[nodiscard]] Path comment(int number) const {
    return inbox() / (std::to_string(number) + ".json");
  }

  // Only the keeper reads this FIFO. A byte in it cancels the worker.
  [[nodiscard]] Path control() const { return root_ / "control"; }

  // The job may write to this part of the folder.
  [[nodiscard]] Path job() const { return root_ / "job"; }
  [[nodiscard]] Path report() const { return job() / "report.md"; }
  [[nodiscard]] Path marker() const { return job() / "exit.json"; }
  [[nodiscard]] Path outbox() const { return job() / "outbox"; }
  [[nodiscard]] Path conversation() const { return job() / "conversation.jsonl"; }
  [[nodiscard]] Path when_output() const { return job() / "when-output.txt"; }
  [[nodiscard]] Path dropped_files() const { return job() / "dropped"; }
  [[nodiscard]] Path home() const { return job() / "home"; }

 private:
  Path root_;
};

}  // namespace troupe
