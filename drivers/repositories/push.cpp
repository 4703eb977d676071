#include "drivers/posix/files.hpp"
#include "drivers/repositories/checkout_record.hpp"
#include "drivers/repositories/remote.hpp"
#include "drivers/repositories/repositories.hpp"

namespace troupe::repositories {
namespace {

constexpr std::size_t max_patch = 16UL << 20;

// Tells how the branch stands now, or returns nothing if the commit can go onto it.
std::optional<Pushed> look_at_branch(Git& git, const Remote& remote, const CheckoutRecord& note,
                                     const std::string& commit, const std::string& branch,
                                     IfBranchExists if_exists) {
  const auto state = look_at_remote(git, remote, ref_of(branch));
  if (branch == state.default_branch) {
    git.refuse("Troupe never pushes to the default branch, which is " + branch);
  }
  const bool exists = state.refs.contains(ref_of(branch));
  const auto tip = state.refs.find(exists ? ref_of(branch) : "HEAD");
  // Without a tip that both sides know, git would send the whole history.
  if (tip != state.refs.end() &&
      (tip->second == note.commit || tip->second == note.default_commit)) {
    git.run({"update-ref", "refs/tip", tip->second});
  } else if (!fetch(git, remote,
                    {'+' + ref_of(exists ? branch : state.default_branch) + ":refs/tip"})) {
    git.fail({.message = "a branch was deleted while it was being fetched"});
  }
  if (exists && contains(git, "refs/tip", commit)) {
    return Pushed::arrived;
  }
  const bool diverged =
      exists && (if_exists == IfBranchExists::leave_it || !contains(git, commit, "refs/tip"));
  const bool cut_back =
      branch == note.branch && !(exists && contains(git, "refs/tip", note.commit));
  return diverged || cut_back ? std::optional(Pushed::moved) : std::nullopt;
}

}  // namespace

ForgeResult<bool> has_branch(const Mirror& mirror, const fs::path& checkout,
                             const std::string& branch) {
  auto [git, note] = reopen(mirror.git, checkout);
  const auto ref = ref_of(branch);
  return answer(git, look_at_remote(git, mirror.remote, ref).refs.contains(ref));
}

ForgeResult<Pushed> push(const Mirror& mirror, const fs::path& checkout, const std::string& commit,
                         const std::string& branch, IfBranchExists if_exists) {
  auto [git, note] = reopen(mirror.git, checkout);
  if (!is_object_id(commit) || !is_ref_name(ref_of(branch))) {
    git.refuse("git does not allow the name of the branch or the id of the commit to push");
  }
  // A fetch then asks only for what the checkout lacks.
  git.run({"update-ref", "refs/proposal", commit});
  git.run({"update-ref", "refs/default", note.default_commit});
  if (const auto state = look_at_branch(git, mirror.remote, note, commit, branch, if_exists)) {
    return answer(git, *state);
  }
  send_lfs(git, mirror.remote,
           layers::split(read_regular_file(lfs_list(checkout), SIZE_MAX).value_or(""), '\n'));
  const auto error = send(git, mirror.remote, commit, ref_of(branch));
  if (!error) {
    return Pushed::arrived;
  }
  // Someone may have got there first, or only the answer was lost.
  const auto state = look_at_branch(git, mirror.remote, note, commit, branch, if_exists);
  if (state && git.ok()) {
    return *state;
  }
  git.fail(*error);
  return answer(git, Pushed::moved);
}

ForgeResult<std::string> patch_of(const ProposalRequest& order, const std::string& commit) {
  auto [git, note] = reopen(order.git, order.folder);
  if (!is_object_id(commit)) {
    git.refuse("a patch needs the whole id of a commit");
  }
  auto patch = git.run(
      {"format-patch", "--stdout", "--binary", "--no-signature", note.commit + ".." + commit, "--"},
      {.max_output = max_patch});
  return answer(git, std::move(patch));
}

}  // namespace troupe::repositories
