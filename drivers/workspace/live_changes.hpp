#pragma once

#include "drivers/workspace/patches.hpp"

namespace troupe::layers {

// LiveChanges are what a job has changed so far. Reading them writes nothing to the layer, takes no
// lock, and follows no link of the job's. It runs no git in the job's repository, so it knows
// neither the job's commits, nor what it moved or added to git.
class LiveChanges {
 public:
  static Result<LiveChanges> find(Origin origin);

  [[nodiscard]] const Findings& findings() const { return findings_; }

  // Reads what the file holds now, which may be newer than the findings.
  [[nodiscard]] Result<Contents> contents(const ChangeEntry& entry) const;

 private:
  explicit LiveChanges(Origin origin);

  Result<ChangeSet> unignored_changes(const fs::path& scratch) const;
  Result<Paths> ignored(const ChangeSet& changes, const fs::path& scratch) const;
  Result<Done> select(ChangeSet changes);
  [[nodiscard]] Result<std::optional<std::string>> before(const ChangeEntry& entry) const;
  [[nodiscard]] std::optional<std::string> after(const ChangeEntry& entry) const;
  [[nodiscard]] bool is_late() const { return std::chrono::steady_clock::now() > deadline_; }

  Origin origin_;
  LayerFolder layer_;
  std::chrono::steady_clock::time_point deadline_;
  Findings findings_;
  Paths carried_;  // These changes are an earlier run's, and are not in the view.
};

}  // namespace troupe::layers
