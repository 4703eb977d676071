// A Settlement applies or undoes a layer's changes. The findings hold both sides of every change
// before the folder is touched, and the progress says which side the folder is on or is moving to.
// So any call can finish what an earlier one began.

#include <fmt/format.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/room.hpp"
#include "drivers/workspace/applied_changes.hpp"
#include "drivers/workspace/archive.hpp"
#include "drivers/workspace/branches.hpp"
#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/remarks.hpp"
#include "drivers/workspace/transfer.hpp"
#include "drivers/workspace/tree.hpp"
#include "messages/resources.hpp"

namespace troupe {
namespace layers {
namespace {

class Settlement {
 public:
  Settlement(const LayerFolder& layer, const Findings& findings, Progress progress)
      : layer_(layer), findings_(findings), progress_(std::move(progress)) {}

  Result<Changes> settle(ChangeIntent intent) && {
    const bool wanted = intent == ChangeIntent::apply;
    // A transfer that fails while it is resumed is not begun again in the same call.
    const bool resumes = progress_.underway && progress_.applied == wanted;
    auto outcome = progress_.underway ? finish() : Done{};
    if (outcome && intent != ChangeIntent::keep && progress_.applied != wanted && !resumes &&
        !progress_.underway) {
      outcome = begin();
    }
    if (outcome && !std::exchange(progress_.reported, true) && !overlapping().empty()) {
      outcome = store(layer_.progress(), progress_);
    }
    return outcome.and_then([&](Done) -> Result<Changes> {
      for (const auto& [branch, commit] : branches_for(findings_)) {
        settle_branch(intent, branch, commit);
      }
      return shortage_ ? Result<Changes>(tl::unexpected(*shortage_)) : report();
    });
  }

 private:
  void say(const std::string& sentence) { remarks_.say(sentence); }

  [[nodiscard]] Transfer transfer(const Paths& paths, bool to_applied) const {
    using enum Transfer::Direction;
    return {layer_, findings_, paths, to_applied ? apply : undo};
  }

  [[nodiscard]] Paths arriving() const {
    Paths paths;
    for (const auto& [path, change] : findings_.changes) {
      if (!change.withheld) {
        paths.insert(path);
      }
    }
    return paths;
  }

  // Returns the reason if the folder cannot be opened.
  [[nodiscard]] std::optional<std::string> open_error() const {
    const auto& folder = findings_.request.folder;
    if (open_without_links(folder, O_DIRECTORY)) {
      return std::nullopt;
    }
    return system_failure("open " + folder.string()).value().message;
  }

  // Starts to apply the changes if they are not applied, and else to undo them.
  Result<Done> begin() {
    const bool applying = !progress_.applied;
    if (const auto cause = open_error()) {
      say(obstacle(applying, *cause));
      return Done{};
    }
    if (auto recovered = recover_originals(layer_, findings_); !recovered) {
      if (recovered.error().fault != Fault::conflict) {
        return recovered;
      }
      say(obstacle(applying, recovered.error().message));
      return Done{};
    }
    auto plan = transfer(applying ? arriving() : progress_.moved, applying).plan();
    // The user may have stashed the edits only for a moment, so overlaps wait for `troupe apply`.
    auto overlaps = applying ? overlapping() : Paths{};
    std::erase_if(overlaps, [&](const auto& path) {
      return progress_.reported && !plan.conflicts.contains(path);
    });
    plan.conflicts.insert(overlaps.begin(), overlaps.end());
    if (!plan.conflicts.empty()) {
      explain_conflicts(applying, plan, overlaps);
      conflicts_ = std::move(plan.conflicts);
      return Done{};
    }
    const auto fits = applying ? reserve_room(transfer(plan.moves, applying).space()) : true;
    if (!fits || !*fits) {
      return fits.map([](bool) { return Done{}; });
    }
    progress_ = {
        .applied = applying, .underway = true, .reported = true, .moved = std::move(plan.moves)};
    return (applying ? note_applying(layer_, findings_, progress_.moved) : Done{})
        .and_then([&](Done) { return store(layer_.progress(), progress_); })
        .and_then([&](Done) { return finish(); });
  }

  // Returns whether the changes fit on the folder's disk, and reserves space to roll them back.
  Result<bool> reserve_room(const Transfer::Space& space) {
    const auto& folder = findings_.request.folder;
    const auto disk = disk_room(folder).bytes;
    const auto margin = std::min(disk.floor, space.for_rollback);
    const auto needed = disk.needed_for(space.needed) + margin;
    if (disk.total == 0 || disk.free >= needed) {
      spare_room_ = Fd(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
      ::fallocate(spare_room_.get(), 0, 0, margin);
      return true;
    }
    const auto cause = fmt::format("the changes need {} on the folder's disk, which has {} free",
                                   format_size(needed), format_size(disk.free));
    // A job that has filled the state's disk is about to be ended, which makes room for the
    // changes.
    if (needed <= disk.floor && disk_room(layer_.root).bytes.is_short()) {
      return fail(Fault::storage, cause);
    }
    say(obstacle(true, cause));
    return false;
  }

  [[nodiscard]] Paths overlapping() const {
    auto paths = arriving();
    std::erase_if(paths, [&](const auto& path) { return !findings_.changes.at(path).overlaps; });
    return paths;
  }

  void explain_conflicts(bool applying, const Transfer::Plan& plan, const Paths& overlaps) {
    if (!plan.in_the_way.empty()) {
      say(obstacle(applying, "a file or link is to take the place of a folder that still holds " +
                                 first_of(plan.in_the_way)));
    }
    if (!overlaps.empty()) {
      say(fmt::format(
          "Nothing was applied, since the job changed {} where you have uncommitted work, after "
          "git commands that may have hidden that work from it. Set your edits aside, as with `git "
          "stash`, and use `troupe apply`, or merge `troupe diff` by hand.",
          first_of(overlaps)));
    }
    if (plan.conflicts.size() > plan.in_the_way.size() + overlaps.size()) {
      say(applying
              ? "Nothing was applied, since files that the job changed were also changed in "
                "the folder. Put them back and use `troupe apply`, or merge `troupe diff` by hand."
              : "Nothing was undone, since files were changed after they had been applied. "
                "Put them back and use `troupe undo` again.");
    }
  }

  static std::string obstacle(bool applying, const std::string& cause) {
    return fmt::format("Nothing was {}: {}. Put that right and use `troupe {}`.",
                       applying ? "applied" : "undone", cause, applying ? "apply" : "undo");
  }

  [[nodiscard]] Result<Paths> execute() const {
    return transfer(progress_.moved, progress_.applied).execute();
  }

  Result<Done> give_up_midway(const std::string& cause) {
    say(
        fmt::format("The folder may hold a part of the changes: {}. Put that right and use "
                    "`troupe apply` or `troupe undo`.",
                    cause));
    return Done{};
  }

  // Completes the transfer, or rolls it back if it fails.
  Result<Done> finish() {
    if (const auto cause = open_error()) {
      return give_up_midway(*cause);
    }
    auto skipped = execute();
    spare_room_.close();
    if (!skipped) {
      const auto cause = skipped.error().message;
      progress_.applied = !progress_.applied;
      // A full disk may refuse this write. After a crash the changes are then tried once more.
      static_cast<void>(store(layer_.progress(), progress_));
      skipped = execute();
      if (!skipped) {
        return give_up_midway(cause);
      }
      say(obstacle(!progress_.applied, cause));
    }
    if (!skipped->empty()) {
      conflicts_ = *skipped;
      say("Files that someone wrote while the changes were on their way were left as they are.");
    }
    progress_.underway = false;
    // If the record cannot be updated, the files only stay untrusted until they are committed.
    static_cast<void>(progress_.applied || !skipped->empty() ? Done{} : note_undone(findings_));
    return store(layer_.progress(), progress_);
  }

  // A branch is made only once the files are applied, and deleted only once they are undone.
  void settle_branch(ChangeIntent intent, const std::string& branch, const std::string& commit) {
    if (intent == ChangeIntent::apply && progress_.applied && !progress_.underway) {
      if (const auto made = create_branch(layer_, findings_, branch, commit); !made) {
        say(fmt::format("The branch {} could not be made: {}.", branch, made.error().message));
        shortage_ = made.error().fault == Fault::storage ? std::optional(made.error()) : shortage_;
        return;
      }
    } else if (intent == ChangeIntent::undo && !progress_.applied) {
      if (const auto deleted = delete_branch(findings_, branch, commit); !deleted) {
        say(fmt::format("The branch {} stays: {}.", branch, deleted.error().message));
      }
    }
    if (!has_branch(findings_, branch)) {
      return;
    }
    if (branch == findings_.request.branch) {
      changes_.branch = branch;
    } else {
      changes_.other_branches.push_back(branch);
    }
  }

  Changes report() {
    Paths files;
    Paths withheld;
    for (const auto& [path, change] : findings_.changes) {
      if (!is_implied_folder(findings_.changes, path)) {
        (change.withheld ? withheld : files).insert(path);
      }
    }
    if (files.empty() && branches_for(findings_).empty()) {
      changes_.state = withheld.empty() ? ChangeState::none : ChangeState::kept;
    } else {
      changes_.state =
          progress_.applied && !progress_.underway ? ChangeState::applied : ChangeState::kept;
    }
    say(findings_.remark);
    changes_.files = remarks_.listed(files, "changed files");
    changes_.withheld = remarks_.listed(withheld, "withheld files");
    changes_.conflicts = remarks_.listed(conflicts_, "conflicts");
    changes_.hidden = remarks_.listed(findings_.hidden, "hidden files");
    changes_.unlisted = {.files = files.size() - changes_.files.size(),
                         .withheld = withheld.size() - changes_.withheld.size(),
                         .conflicts = conflicts_.size() - changes_.conflicts.size(),
                         .hidden = findings_.hidden.size() - changes_.hidden.size()};
    changes_.message = remarks_.text();
    return std::move(changes_);
  }

  const LayerFolder& layer_;
  const Findings& findings_;
  Progress progress_;
  Fd spare_room_;  // This unnamed file reserves space on the folder's disk.
  Paths conflicts_;
  Remarks remarks_;
  // This failure makes the caller try again, so that no branch is missed.
  std::optional<Failure> shortage_;
  Changes changes_;
};

}  // namespace
}  // namespace layers

Result<Changes> settle_layer(const std::filesystem::path& layer, ChangeIntent intent) {
  using namespace layers;
  const LayerFolder folder{layer};
  const auto ended = open_ended_layer(folder);
  if (!ended) {
    return failure_of(ended);
  }
  const auto& findings = ended->findings;
  // The origin goes first, so that no later run takes a half removed view for a whole one.
  ::unlink(folder.origin().c_str());
  // At worst the folder stays until the run is pruned.
  static_cast<void>(remove_tree(folder.live()));
  if (!findings) {
    return Changes{.state = ChangeState::none};
  }
  return load<Progress>(folder.progress()).and_then([&](const std::optional<Progress>& progress) {
    return Settlement(folder, *findings, progress.value_or(Progress{})).settle(intent);
  });
}

}  // namespace troupe
