#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "drivers/forges/forge.hpp"
#include "drivers/posix/host.hpp"
#include "messages/run.hpp"

namespace troupe {

// Returns where a job finds the folder of its family's files from the forge.
std::filesystem::path forge_files_as_seen(const Config& config, const RunId& root);

constexpr const char* action_checker_name = "check-action";

struct FailedCheck {
  CiCheck check;
  std::string log_end;
  std::optional<std::string> log_file;
};

// This is what the forge has told at the start of a run. Each file is named as the job sees it.
struct ForgeFacts {
  std::optional<Item> subject;
  ForgeResult<std::vector<Comment>> thread;
  std::vector<Review> reviews;
  std::optional<Item> issue;  // The pull request is for this issue.
  std::vector<Comment> issue_thread;
  std::optional<std::string> diff_file;
  std::map<std::string, std::string> images;  // The keys are their addresses.
  std::vector<FailedCheck> failed_checks;
  std::map<SubjectKind, std::string> lists;
  std::vector<std::string> gaps;  // Each sentence names a thing that could not be fetched.
};

// Asks the forge, and writes the files. Only a failure that waiting can cure is an error.
ForgeResult<ForgeFacts> gather_forge_facts(const Assignment& job, std::optional<Item> subject,
                                           const std::string& commit, forges::Api& api,
                                           const Host& host, const Config& config);

}  // namespace troupe
