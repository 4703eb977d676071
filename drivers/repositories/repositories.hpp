#pragma once

#include <filesystem>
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
};

struct CheckoutOrder {
  std::filesystem::path folder;       // Made anew, whatever is there.
  std::optional<PullHead> pull;       // Its commit, if the job is about a pull request. Otherwise
  std::optional<std::string> branch;  // this branch if it exists, and else the default branch.
  std::string local_branch;  // The name that the job sees, unless it is on the default branch.
};

struct Checkout {
  std::string commit;
  std::string default_branch;
  bool on_branch = false;  // The order's branch existed.
};

// Brings the mirror up to date, and makes a repository with a work tree that knows neither the
// token nor the mirror. Flows, extensions, agents' settings and instructions, and the ledger are
// those of the default branch, and git does not see that as a change.
Asked<Checkout> check_out(const Mirror& mirror, const CheckoutOrder& order);

struct ProposalOrder {
  std::filesystem::path git;
  std::filesystem::path folder;       // A checkout, with the job's files in it.
  std::string base;                   // The checkout's commit.
  std::optional<std::string> branch;  // Has the job's commits. Without one, HEAD may.
  std::vector<std::string> allow_changes;
  std::vector<std::string> secrets;  // Values that the job was given.
  std::string message;               // For a commit of what the job left uncommitted.
};

struct Proposal {
  std::optional<std::string> commit;  // None if nothing is left to publish.
  std::vector<std::string> files;
  std::vector<std::string> withheld;
  std::string remark;
};

// Makes one line of commits on `base` from the job's work, committed or not. No commit in it
// changes a protected path. A repeated call gives the same commit.
Asked<Proposal> propose(const ProposalOrder& order);

// The proposal as a patch for `git am`.
Asked<std::string> patch_of(const ProposalOrder& order, const std::string& commit);

enum class Pushed : std::uint8_t {
  arrived,  // Now, or by an earlier call.
  moved,    // The branch has commits that this one lacks, so nothing was pushed.
};

// Whether the forge has it now.
Asked<bool> has_branch(const Mirror& mirror, const std::filesystem::path& checkout,
                       const std::string& branch);

// Never forces, and refuses the default branch.
Asked<Pushed> push(const Mirror& mirror, const std::filesystem::path& checkout,
                   const std::string& commit, const std::string& branch);

}  // namespace troupe::repositories
