#pragma once

#include <filesystem>
#include <optional>

#include "drivers/state/attempt_folder.hpp"
#include "messages/checks.hpp"
#include "messages/failure.hpp"
#include "messages/setup.hpp"

namespace troupe {

// An attempt with a set-up or a check keeps this record, since its launch can take several steps
// and the node may restart between them.
struct ProjectRecord {
  std::optional<SetupRecord> setup;
  std::optional<std::filesystem::path>
      shared_build;  // The attempt waits, or has waited, for these.
  std::optional<std::filesystem::path> own_build;
  int builds = 0;  // The attempt has started this many.
  std::optional<CheckRun> check;
  std::optional<std::filesystem::path> remember_in;  // The check's exit code goes into this file.
  bool has_check = false;                            // A check applies to this attempt's changes.
  bool is_on_draft = false;
};

// Returns an empty record if there is none.
ProjectRecord read_project_record(const AttemptFolder& attempt);
Result<Done> write_project_record(const AttemptFolder& attempt, const ProjectRecord& record);

// Replaces the file in one step, so that a crash leaves the old text or the new.
Result<Done> replace_file(const std::filesystem::path& file, const std::string& text);

}  // namespace troupe
