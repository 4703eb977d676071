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
};

// A later attempt works on the checkout of the first, unless that was lost before it had one.
bool needs_checkout(const Assignment& job, const std::filesystem::path& state);

inline std::string issue_branch(const Subject& issue) {
  return "troupe/issue-" + std::to_string(issue.number);
}

ForgeResult<repositories::Mirror> mirror_of(const HostedRepository& work, forges::Api& api,
                                            const Host& host, const std::filesystem::path& state);

// Frees the work tree for the repository's next run, once the family's changes have been read.
void free_work_tree(const HostedRepository& work, const RunId& family,
                    const std::filesystem::path& state);

// Makes the checkout and the event's file anew, from the forge as it is now.
ForgeResult<Done> prepare_checkout(const Assignment& job, forges::Api& api, const Host& host,
                                   const std::filesystem::path& state);

// Makes a checkout of one commit for a set-up, apart from any family's.
ForgeResult<Done> check_out_commit(const HostedRepository& work, const std::string& commit,
                                   const std::filesystem::path& folder, forges::Api& api,
                                   const Host& host, const std::filesystem::path& state);

// Returns nothing if the family never had a checkout.
Result<std::optional<StartingPoint>> starting_point(const CheckoutFolder& folder);

// These two return the text of event.json, for a run without a subject and for a run with one.
std::string repository_event_text(const Assignment& job, const StartingPoint& start);
std::string forge_event_text(const HostedRepository& work, const RunSubject& about,
                             const ForgeContext& forge_context,
                             const ForgeResult<std::vector<Comment>>& thread);

}  // namespace troupe
