#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/forge.hpp"
#include "messages/names.hpp"

namespace troupe {

enum class ChangeState : std::uint8_t {
  pending,
  applied,
  published,  // The changes are on a forge.
  kept,       // There are changes, and they are not in the folder.
  continued,  // The changes were kept, and are now part of a continuation's.
  none,
};

constexpr auto names(ChangeState /*tag*/) {
  using enum ChangeState;
  return name_table<ChangeState>({{pending, "pending"},
                                  {applied, "applied"},
                                  {published, "published"},
                                  {kept, "kept"},
                                  {continued, "continued"},
                                  {none, "none"}});
}

// A ChangeIntent says what is to happen to the changes of a run that has ended.
enum class ChangeIntent : std::uint8_t { keep, apply, undo };

constexpr auto names(ChangeIntent /*tag*/) {
  using enum ChangeIntent;
  return name_table<ChangeIntent>({{keep, "keep"}, {apply, "apply"}, {undo, "undo"}});
}

// A record lists at most 1,000 paths of each kind. Unlisted counts those that it leaves out.
struct Unlisted {
  std::size_t files = 0;
  std::size_t withheld = 0;
  std::size_t conflicts = 0;
  std::size_t hidden = 0;
};

// Changes lists what a run did to its private copy of the folder. Paths are relative to the folder.
struct Changes {
  ChangeState state = ChangeState::pending;
  std::vector<std::string> files;
  // These are only in the diff, and are never applied or published.
  std::vector<std::string> withheld;
  std::vector<std::string> conflicts;  // Someone else has changed these files meanwhile.
  std::vector<std::string> hidden;     // These files hold secrets, so the job did not see them.
  std::optional<std::string> branch;   // This branch holds the job's commits.
  // These hold the commits that `branch` does not lead to.
  std::vector<std::string> other_branches;
  std::optional<std::string> pull_request;  // This is the pull request's URL.
  std::optional<PullFate> fate;  // The store adds this from its record of the pull request.
  bool draft = false;
  std::string message;  // The message says why the intent was not carried out, or not in full.
  Unlisted unlisted;
};

// Changes that were all withheld do not count, since they can never be applied.
inline bool is_kept_back(const Changes& changes) {
  return changes.state == ChangeState::kept && (!changes.files.empty() || changes.withheld.empty());
}

}  // namespace troupe
