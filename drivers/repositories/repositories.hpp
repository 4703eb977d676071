#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/forge.hpp"

// A forge job's way from the forge's git server and back. Each call blocks, and can be repeated
// after a crash. A full disk is a passing error.
namespace troupe::repositories {

struct Mirror {
  std::filesystem::path git;     // The program.
  std::filesystem::path folder;  // It is made when it is first needed.
  Remote remote;
  // For an address in the repository's .gitmodules. It fails for one that the job may not have.
  std::function<ForgeResult<Mirror>(const std::string& url)> submodule;
};

// Where work trees wait between runs, so that the next checkout writes only what differs.
struct Spares {
  std::filesystem::path folder;
  std::string key;  // Names the repository.
  // The place of the sandbox's copy of the checkout, which travels with it.
  std::filesystem::path copy;
};

struct CheckoutOrder {
  std::filesystem::path folder;       // Made anew, whatever is there.
  std::optional<PullHead> pull;       // Its commit, if the job is about a pull request. Otherwise
  std::optional<std::string> branch;  // this branch if it exists, and else the default branch.
  std::string local_branch;  // The name that the job sees, unless it is on the default branch.
  std::optional<Spares> spares;
  std::optional<std::string>
      base;  // This branch must exist, and replaces the default branch above.
};

struct Checkout {
  std::string commit;
  std::string default_branch;
  bool on_branch = false;         // The order's branch existed.
  std::vector<std::string> gaps;  // A sentence for each thing that could not be fetched.
};

// Brings the mirror up to date, and makes a repository with a work tree that knows neither the
// token nor the mirror. Flows, extensions, agents' settings and instructions, and the ledger are
// those of the default branch, and git does not see that as a change.
ForgeResult<Checkout> check_out(const Mirror& mirror, const CheckoutOrder& order);

// Takes the files out of a checkout that no job has written to, for a later one. What is left can
// still be published.
void give_back(const std::filesystem::path& checkout, const Spares& spares);

struct Committer {
  Author author{"Troupe", "troupe@localhost"};
  bool signoff = false;
  std::optional<std::string> signing_key;  // The text of an SSH private key.
};

struct ProposalOrder {
  std::filesystem::path git;
  std::filesystem::path folder;  // A checkout.
  std::filesystem::path layer;   // The job's, or with `in_place` the checkout's baseline.
  bool in_place = false;
  std::vector<std::string> allow_changes;
  std::vector<std::string> secrets;  // Values that the job was given.
  std::string message;               // For a commit of what the job left uncommitted.
  Committer committer;
  std::optional<std::int64_t> issue;  // The one issue that a message may close.
  bool as_patch = false;
  bool insists = false;  // A person wants it published, even if it is unfinished.
};

struct Proposal {
  std::optional<std::string> commit;  // None if nothing is left to publish, or it is unfinished.
  std::map<std::string, std::string> other_commits;  // By the job's names for their branches.
  std::vector<std::string> files;
  std::vector<std::string> withheld;
  std::vector<std::string> hidden;
  bool has_more = false;  // The job made something that is neither listed nor published.
  std::string remark;
};

// Makes commits from the job's work, committed or not, that can be pushed without force. None of
// them breaks the change policy. A repeated call gives the same commits.
ForgeResult<Proposal> propose(const ProposalOrder& order);

// The proposal as a patch for `git am`.
ForgeResult<std::string> patch_of(const ProposalOrder& order, const std::string& commit);

enum class Pushed : std::uint8_t {
  arrived,  // Now, or by an earlier call.
  moved,    // The branch has commits that this one lacks, or was to be left alone, so nothing was
            // pushed.
};

// Whether the forge has it now.
ForgeResult<bool> has_branch(const Mirror& mirror, const std::filesystem::path& checkout,
                             const std::string& branch);

enum class IfBranchExists : std::uint8_t { add_to_it, leave_it };

// Sends the LFS objects first. Never forces, and refuses the default branch.
ForgeResult<Pushed> push(const Mirror& mirror, const std::filesystem::path& checkout,
                         const std::string& commit, const std::string& branch,
                         IfBranchExists if_exists = IfBranchExists::add_to_it);

}  // namespace troupe::repositories
