// git answers these questions about pull requests in the same way for every forge.

#include "drivers/repositories/checkout_record.hpp"
#include "drivers/repositories/mirror.hpp"
#include "drivers/repositories/trees.hpp"
#include "messages/text/strings.hpp"

namespace troupe::repositories {

ForgeResult<PullDiff> pull_diff(const fs::path& program, const fs::path& checkout,
                                const std::string& commit,
                                const std::optional<std::string>& target) {
  constexpr std::size_t max_diff = 64UL << 20;
  auto [git, note] = reopen(program, checkout);
  const auto into = target.value_or(note.base_commit);
  PullDiff diff{reading::first_line(git.ask({"merge-base", into, commit}).value_or(into))};
  diff.text = git.run({"-c", "core.quotePath=false", "diff-tree", "-r", "--patch", "--find-renames",
                       diff.base_commit, commit, "--"},
                      {.max_output = max_diff});
  return answer(git, std::move(diff));
}

ForgeResult<std::vector<std::string>> find_conflicts(const Mirror& mirror, const PullHead& head) {
  auto git = hosted_git(mirror.git);
  const auto state = update_mirror(git, mirror);
  const auto base = state.tip(head.base_branch);
  if (base.empty() || state.tip(head.branch) != head.commit) {
    return answer(git, std::vector<std::string>());  // The next look will be at the new state.
  }
  const auto conflicts = merge_commits(git, head.commit, base).conflicts;
  return answer(git, std::vector(conflicts.begin(), conflicts.end()));
}

ForgeResult<PullHead> default_head(const Mirror& mirror) {
  auto git = hosted_git(mirror.git);
  auto state = look_at_remote(git, mirror.remote, "HEAD");
  return answer(git, PullHead{state.default_branch, state.refs["HEAD"]});
}

}  // namespace troupe::repositories
