#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "drivers/forges/forge.hpp"
#include "drivers/posix/host.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "messages/run.hpp"

namespace troupe {

// Where a family's work began.
struct StartingPoint {
  std::string commit;
  std::string default_branch;
  std::string base_branch;            // The work is to be merged into this branch.
  std::optional<std::string> branch;  // The work builds on this open pull request's branch.
  bool from_fork = false;
  std::vector<std::string> gaps;  // A sentence for each thing that could not be fetched.
  // On a draft that is being continued, checks and reviews cover all work since this commit.
  std::optional<std::string> draft_base;
};

// A later attempt works on the checkout of the first, unless that was lost before it had one.
bool needs_checkout(const Assignment& job, const std::filesystem::path& state);

inline std::string issue_branch(const Subject& issue) {
  return "troupe/issue-" + std::to_string(issue.number);
}

ForgeResult<repositories::Mirror> mirror_of(const HostedRepository& work, forges::Api& api,
                                            const Host& host, const std::filesystem::path& state);

// Asks how the run's subject stands now. Without a subject, or if the forge refuses, there is no
// answer.
ForgeResult<std::optional<Item>> present_state(const RunSpec& spec, forges::Api& api);

// Frees the work tree for the repository's next run, once the family's changes have been read.
void free_work_tree(const HostedRepository& work, const RunId& family,
                    const std::filesystem::path& state);

// Makes the checkout and the event's file anew, from the forge as it is now. If the run is no
// longer wanted, this makes neither, and returns the cause.
ForgeResult<std::optional<std::string>> prepare_checkout(const Assignment& job, forges::Api& api,
                                                         const Host& host, const Config& config);

// Makes a checkout of one commit for a set-up, apart from any family's.
ForgeResult<Done> check_out_commit(const HostedRepository& work, const std::string& commit,
                                   const std::filesystem::path& folder, forges::Api& api,
                                   const Host& host, const std::filesystem::path& state);

// Returns nothing if the family never had a checkout.
Result<std::optional<StartingPoint>> starting_point(const CheckoutFolder& folder);

}  // namespace troupe
