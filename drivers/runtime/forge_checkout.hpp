#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "drivers/forges/forge.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/runtime/host.hpp"
#include "messages/run.hpp"

namespace troupe {

// What stands in for the user's folder in a forge's family, until that has been published.
struct CheckoutFolder {
  std::filesystem::path root;

  CheckoutFolder(const std::filesystem::path& state, const RunId& family)
      : root(state / "checkouts" / family.text) {}

  [[nodiscard]] std::filesystem::path work() const { return root / "work"; }
  [[nodiscard]] std::filesystem::path event() const { return root / "event.json"; }
  [[nodiscard]] std::filesystem::path facts() const { return root / "facts.json"; }
  // The sandbox's copy of the work tree, while no job has it.
  [[nodiscard]] std::filesystem::path copy() const { return root / "copy"; }
  // How the work tree stood before a job without a sandbox began in it.
  [[nodiscard]] std::filesystem::path baseline() const { return root / "baseline"; }
};

// Where a family's work began.
struct StartingPoint {
  std::string commit;
  std::string default_branch;
  std::string base_branch;            // The pull request's, or else the default branch.
  std::optional<std::string> branch;  // The pull request's, or Troupe's open one for the issue.
  bool from_fork = false;
  std::vector<std::string> gaps;  // A sentence for each thing that could not be fetched.
};

// A later attempt works on the checkout of the first, unless that was lost before it had one.
bool needs_checkout(const Assignment& job, const std::filesystem::path& state);

inline std::string issue_branch(const Subject& issue) {
  return "troupe/issue-" + std::to_string(issue.number);
}

Asked<repositories::Mirror> mirror_of(const ForgeWork& work, forges::Api& api, const Host& host,
                                      const std::filesystem::path& state);

// Frees the work tree for the repository's next run, once the family's changes have been read.
void free_work_tree(const ForgeWork& work, const RunId& family, const std::filesystem::path& state);

// Makes the checkout and the event's file anew, from the forge as it is now.
Asked<Done> prepare_checkout(const Assignment& job, forges::Api& api, const Host& host,
                             const std::filesystem::path& state);

// None if the family never had a checkout.
Result<std::optional<StartingPoint>> starting_point(const CheckoutFolder& folder);

// The text of event.json.
std::string forge_event_text(const ForgeWork& work, const Occasion& occasion,
                             const Asked<std::vector<Comment>>& thread);

}  // namespace troupe
