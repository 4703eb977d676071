#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "messages/changes.hpp"
#include "messages/forge.hpp"

// These functions check a hosted repository out for a job, and push the job's work back. Each call
// blocks, and can be repeated after a crash. A full disk is a transient error.
namespace troupe::repositories {

struct Mirror {
  std::filesystem::path git;     // This is the git program.
  std::filesystem::path folder;  // The folder is made when it is first needed.
  Remote remote;
  // Returns the mirror for a URL in the repository's .gitmodules, or fails if the job may not have
  // it.
  std::function<ForgeResult<Mirror>(const std::string& url)> submodule;
};

// Spares are work trees that are kept between runs, so that the next checkout writes only what
// differs.
struct Spares {
  std::filesystem::path folder;
  std::string key;  // The key names the repository.
  // The sandbox's copy of the checkout is at this path, and moves with the spare.
  std::filesystem::path copy;
};

struct CheckoutRequest {
  std::filesystem::path folder;  // The folder is made anew, whatever is there.
  std::optional<PullHead> pull;  // If the job is about a pull request, this commit is checked out.
  // Otherwise it is this branch if it exists, and else the default branch.
  std::optional<std::string> branch;
  std::string local_branch;  // The job sees this branch name, unless it is on the default branch.
  std::optional<Spares> spares;
  std::optional<std::string>
      base;              // This branch must exist, and replaces the default branch above.
  std::string commit;    // If this is set, it is checked out with a detached HEAD.
  std::string start_at;  // If this is set, the branch is checked out as it was at this commit.
};

struct Checkout {
  std::string commit;
  std::string default_branch;
  bool on_branch = false;         // The requested branch existed.
  std::vector<std::string> gaps;  // Each sentence names a thing that could not be fetched.
};

// Brings the mirror up to date, and makes a repository with a work tree that knows neither the
// token nor the mirror. Flows, extensions, agents' settings and instructions, and the ledger are
// those of the default branch, and git does not see that as a change.
ForgeResult<Checkout> check_out(const Mirror& mirror, const CheckoutRequest& order);

// Keeps the files of a checkout that no job has written to as a spare, for a later checkout. What
// is left can still be published.
void give_back(const std::filesystem::path& checkout, const Spares& spares);

struct Committer {
  Author author{"Troupe", "troupe@localhost"};
  bool signoff = false;
  std::optional<std::string> signing_key;  // This is the text of an SSH private key.
};

struct ProposalRequest {
  std::filesystem::path git;
  std::filesystem::path folder;  // This is the checkout's folder.
  // This is the job's layer, or with `in_place` the checkout's baseline.
  std::filesystem::path layer;
  bool in_place = false;
  std::vector<std::string> allow_changes;
  std::vector<std::string> secrets;  // The job was given these values.
  std::string message;  // What the job left uncommitted is committed with this message.
  Committer committer;
  std::optional<std::int64_t> issue;  // A message may close only this issue.
  bool as_patch = false;
  bool insists = false;  // A person wants the work published, even if it is unfinished.
};

struct Proposal {
  // There is no commit if nothing is left to publish, or the work is unfinished.
  std::optional<std::string> commit;
  // The keys are the job's names for its branches.
  std::map<std::string, std::string> other_commits;
  std::vector<std::string> files;
  std::vector<std::string> withheld;
  std::vector<std::string> hidden;
  // If the commits merge other work, these are all the files that the job itself has changed.
  std::optional<std::set<std::string>> beside_merges;
  bool has_more = false;  // The job made something that is neither listed nor published.
  std::string remark;
  Unlisted unlisted;
};

// Makes commits from the job's work, committed or not, that can be pushed without force. None of
// them breaks the change policy. A repeated call gives the same commits.
ForgeResult<Proposal> propose(const ProposalRequest& order);

// Formats the proposal as a patch for `git am`.
ForgeResult<std::string> patch_of(const ProposalRequest& order, const std::string& commit);

enum class Pushed : std::uint8_t {
  arrived,  // This call or an earlier one has pushed the commit.
  moved,    // The branch has commits that this one lacks, or was to be left alone, so nothing was
            // pushed.
};

// Whether the forge has the branch now.
ForgeResult<bool> has_branch(const Mirror& mirror, const std::filesystem::path& checkout,
                             const std::string& branch);

enum class IfBranchExists : std::uint8_t { add_to_it, leave_it };

// Pushes the LFS objects, and then the commit. It never forces, and refuses the default branch.
ForgeResult<Pushed> push(const Mirror& mirror, const std::filesystem::path& checkout,
                         const std::string& commit, const std::string& branch,
                         IfBranchExists if_exists = IfBranchExists::add_to_it);

struct PullDiff {
  std::string base_commit;  // The diff is from this merge base.
  std::string text;
};

// Returns the diff that a forge shows for a pull request from `commit` into the commit `target`. By
// default that is the tip which the checkout's base branch had.
ForgeResult<PullDiff> pull_diff(const std::filesystem::path& program,
                                const std::filesystem::path& checkout, const std::string& commit,
                                const std::optional<std::string>& target = std::nullopt);

// Returns the files in which the pull request conflicts with its base branch as that is now.
ForgeResult<std::vector<std::string>> find_conflicts(const Mirror& mirror, const PullHead& head);

// Returns the default branch and its commit.
ForgeResult<PullHead> default_head(const Mirror& mirror);

}  // namespace troupe::repositories
