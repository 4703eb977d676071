#include "drivers/repositories/workflows.hpp"

#include "drivers/repositories/commit_writer.hpp"
#include "drivers/repositories/remote.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {
namespace {

Tree workflow_edits(Git& git, const std::string& before, const std::string& after) {
  Tree entries;
  for (const auto& [path, edit] : edits_between(git, before, after)) {
    if (path.starts_with(".github/workflows/")) {
      entries[path] = edit.after;
    }
  }
  return entries;
}

}  // namespace

bool is_refused_for_workflows(const ForgeError& error) {
  return error.kind == ForgeError::Kind::refused &&
         error.message.find("to create or update workflow") != std::string::npos;
}

ForgeResult<std::string> with_present_workflows(const Mirror& mirror, const fs::path& checkout,
                                                const std::string& commit,
                                                const std::string& base_branch,
                                                const Committer& committer) {
  auto reopened = reopen(mirror.git, checkout);
  const ProposalRequest order{.git = mirror.git, .folder = checkout, .committer = committer};
  Draft draft{order, std::move(reopened.git), std::move(reopened.record), {order.layer}};
  auto& git = draft.git;
  git.run({"update-ref", "refs/proposal", commit});  // The fetch then asks only for what is new.
  if (!fetch(git, mirror.remote, {'+' + ref_of(base_branch) + ":refs/base"})) {
    return answer(git, commit);
  }
  const auto base = git.line({"rev-parse", "refs/base"});
  const auto fork_point = git.line({"merge-base", commit, base});
  const auto missing = workflow_edits(git, commit, base);
  if (missing.empty() || !workflow_edits(git, fork_point, commit).empty()) {
    return answer(git, commit);
  }
  const auto merged = merge_commits(git, commit, base);
  auto child = merged.conflicts.empty()
                   ? Commit{merged.tree, {commit, base}, "Merge " + base_branch + '\n'}
                   : Commit{edited_tree(git, commit, missing),
                            {commit},
                            "Take the workflows from " + base_branch + '\n'};
  auto id = CommitWriter(draft).write_to_publish(std::move(child));
  return answer(git, std::move(id));
}

}  // namespace troupe::repositories
