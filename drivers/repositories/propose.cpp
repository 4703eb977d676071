#include <algorithm>
#include <ranges>

#include "drivers/repositories/final_tree.hpp"
#include "drivers/repositories/history.hpp"
#include "drivers/repositories/unsandboxed_work.hpp"
#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/job_git.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {
namespace {

using namespace layers;

constexpr std::size_t max_other_branches = 10;

class Proposer {
 public:
  explicit Proposer(Draft& draft) : draft_(draft) {}

  Proposal propose() && {
    if (stat_entry(draft_.layer.pack()).size > 0) {
      import_pack(git_, draft_.layer.pack());
    }
    git_.then([&] {
      return share_lfs_objects(draft_.layer.lfs_objects(), lfs_store(draft_.order.folder / ".git"));
    });
    auto main = history_.publish(final_commit());
    check_patch(main);
    if (main.files.empty() && !main.commit && !findings_.commit.empty() &&
        draft_.withheld.empty() && others_.empty() && !draft_.order.as_patch) {
      draft_.remarks.say("The job's commits change no file, so they are not published.");
    }
    Proposal proposal;
    if (draft_.is_unfinished && !draft_.order.insists) {
      draft_.remarks.say("Nothing was published, since the work is unfinished.");
      proposal.has_more = true;
    } else {
      proposal.commit = main.commit;
    }
    add_other_branches(proposal);
    git_.then([&] {
      return write_file(lfs_list(draft_.order.folder),
                        fmt::format("{}", fmt::join(draft_.lfs_objects, "\n")));
    });
    // A file that was forbidden in one commit may be fine in the end.
    std::erase_if(draft_.withheld, [&](const auto& path) {
      return main.files.contains(path) && !left_uncommitted_.contains(path);
    });
    proposal.files = listed(main.files, "changed files");
    proposal.beside_merges = main.has_merges ? std::optional(main.files) : std::nullopt;
    proposal.withheld = listed(draft_.withheld, "withheld files");
    proposal.hidden = listed(findings_.hidden, "hidden files");
    proposal.unlisted = {.files = main.files.size() - proposal.files.size(),
                         .withheld = draft_.withheld.size() - proposal.withheld.size(),
                         .hidden = findings_.hidden.size() - proposal.hidden.size()};
    proposal.remark = draft_.remarks.text();
    return proposal;
  }

 private:
  // Picks the commit to publish, and leaves the job's other commits in `others_`. The branch that
  // the job was given comes first if the job has plainly been working on it.
  std::string choose_tip(const std::string& given) {
    const auto& state = findings_.git;
    const auto& record = draft_.record;
    const auto& latest = findings_.commit;
    if (latest.empty()) {
      // A branch of the job's own may have gained commits by a fast-forward alone.
      const bool is_own_branch =
          !state.branch.empty() && !record.known.contains(ref_of(state.branch));
      return is_own_branch && !state.head.empty() && contains(git_, state.head, given) ? state.head
                                                                                       : given;
    }
    if (latest == given || state.head.empty()) {
      return latest;
    }
    const bool has_left_edits =
        state.head == given && (!record.branch.empty() || draft_.order.as_patch) &&
        std::ranges::any_of(findings_.changes,
                            [](const auto& change) { return has_contents(change.second.before); });
    const bool has_gone_elsewhere =
        given != record.commit && !contains(git_, latest, record.commit);
    if (!has_left_edits && !has_gone_elsewhere) {
      return latest;
    }
    const auto named = std::ranges::find(state.branches, latest, &Branches::value_type::second);
    others_[named == state.branches.end() ? "HEAD" : named->first] = latest;
    std::erase_if(others_, [&](const auto& branch) { return branch.second == given; });
    return given;
  }

  // Returns the job's last commit, with what it left uncommitted on top.
  std::string final_commit() {
    const auto& state = findings_.git;
    const auto moved =
        state.branches.find(findings_.repository ? findings_.repository->branch : "");
    const auto given = moved == state.branches.end() ? draft_.record.commit : moved->second;
    const auto chosen = choose_tip(given);
    const auto head = state.head.empty() ? chosen : state.head;
    Words parents{chosen};
    std::string tree;
    if (head == chosen && !state.merge_head.empty()) {
      parents.push_back(state.merge_head);
      tree = conclude_merge(head, state.merge_head);
    } else {
      tree = store_final_tree(draft_, head);
      tree = head == chosen ? tree : carry_over(tree, head, chosen);
    }
    if (state.rebasing) {
      draft_.note_unfinished("The job stopped in the middle of a rebase.");
    }
    const auto rest = policy_.judge(parents, tree);
    left_uncommitted_ = draft_.withheld;
    const auto tip = rest.files.empty() && parents.size() == 1
                         ? chosen
                         : writer_.write_plain({rest.tree, parents, draft_.order.message});
    return chosen == given || state.head.empty() ? tip : joined(tip);
  }

  // Files that the job was not shown stay as git has merged them. A conflict that has no markers,
  // as in a binary file, is unresolved if the job has neither added nor changed the file.
  std::string conclude_merge(const std::string& ours, const std::string& theirs) {
    const auto merged = merge_commits(git_, ours, theirs);
    const auto unmerged = findings_.git.unmerged;
    draft_.findings.git.unmerged.insert(merged.conflicts.begin(), merged.conflicts.end());
    auto tree = store_final_tree(draft_, taking_side(git_, merged, theirs));
    const auto edits = edits_between(git_, merged.tree, tree);
    for (const auto& path : unmerged) {
      if (merged.conflicts.contains(path) && !edits.contains(path)) {
        draft_.note_unresolved(path);
      }
    }
    return tree;
  }

  // Applies the uncommitted edits on `head` to another commit, as switching branches would.
  std::string carry_over(const std::string& tree, const std::string& head, const std::string& tip) {
    const auto merged =
        merge_commits(git_, writer_.write_plain({edited_tree(git_, tip, {}), {head}}),
                      writer_.write_plain({tree, {head}}));
    if (!merged.conflicts.empty()) {
      draft_.withheld.insert(merged.conflicts.begin(), merged.conflicts.end());
      draft_.remarks.say(
          "Uncommitted edits that conflict with the job's commits on another branch are withheld.");
    }
    return taking_side(git_, merged, tip);
  }

  // A branch that the job began elsewhere is merged into the one that it was given, and never
  // replaces it.
  std::string joined(const std::string& tip) {
    const auto& start = draft_.record.commit;
    if (contains(git_, tip, start)) {
      return tip;
    }
    const auto merged = merge_commits(git_, start, tip);
    if (!merged.conflicts.empty()) {
      draft_.note_unfinished(
          fmt::format("The job committed on another branch, which conflicts with this one in {}.",
                      first_of(merged.conflicts)));
    }
    return writer_.write_plain({merged.tree, {start, tip}, draft_.order.message});
  }

  void check_patch(History::Published& main) {
    if (draft_.order.as_patch && main.commit && (main.has_merges || !draft_.lfs_objects.empty())) {
      draft_.remarks.say(
          "Troupe never pushes to a fork, and a patch cannot hold a merge or LFS files.");
      main.commit.reset();
    }
  }

  void add_other_branches(Proposal& proposal) {
    Paths kept;
    for (const auto& [name, tip] : others_) {
      const bool is_pushed =
          proposal.commit && !draft_.order.as_patch && findings_.git.branches.contains(name) &&
          proposal.other_commits.size() < max_other_branches && !policy_.holds_secret(name) &&
          contains(git_, tip, draft_.record.commit);
      if (const auto commit = is_pushed ? history_.publish(tip).commit : std::nullopt) {
        proposal.other_commits[name] = *commit;
      } else {
        kept.insert(name);
      }
    }
    if (!kept.empty()) {
      proposal.has_more = true;
      draft_.remarks.say(
          fmt::format("The job's commits in {} are not published; `troupe diff` shows them.",
                      fmt::join(listed(kept, "branches"), ", ")));
    }
  }

  Words listed(const Paths& names, std::string_view what) {
    auto list = draft_.remarks.listed(names, what);
    std::ranges::replace_if(
        list, [&](const auto& name) { return policy_.holds_secret(name); },
        "(a name that holds a secret)");
    return list;
  }

  Draft& draft_;
  Git& git_ = draft_.git;
  const Findings& findings_ = draft_.findings;
  TreePolicy policy_{draft_};
  CommitWriter writer_{draft_};
  History history_{draft_, policy_, writer_};
  Branches others_ = findings_.other_branches;
  Paths left_uncommitted_;  // These paths are withheld from the files as the job left them.
};

}  // namespace

ForgeResult<Proposal> propose(const ProposalRequest& order) {
  auto reopened = reopen(order.git, order.folder);
  Draft draft{order, std::move(reopened.git), std::move(reopened.record), {order.layer}};
  std::optional<Findings> findings;
  draft.git.then([&] {
    auto found = order.in_place ? read_unsandboxed_work(draft)
                                : open_ended_layer(draft.layer).map([](EndedLayer ended) {
                                    return std::move(ended.findings);
                                  });
    return found.map([&](std::optional<Findings>& read) {
      findings = std::move(read);
      return Done{};
    });
  });
  if (!findings) {
    return answer(draft.git, Proposal{});
  }
  draft.findings = std::move(*findings);
  draft.remarks.say(draft.findings.remark);
  auto proposal = Proposer(draft).propose();
  return answer(draft.git, std::move(proposal));
}

}  // namespace troupe::repositories
