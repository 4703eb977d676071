#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "drivers/workspace/diff_pages.hpp"
#include "messages/run.hpp"

namespace troupe {

// A ChangesSource says where a run's changes are.
struct ChangesSource {
  RunId run;
  std::optional<AttemptId> layer;  // A run that has had no private workspace has none.
  // This layer has the family's changes until the job of `layer` has been given its view.
  std::optional<AttemptId> earlier_layer;
  std::optional<std::string> node;  // The layers are on this node.
  bool final = false;
};

// While a family is open, its changes are those of the run that is at work, or of the last that
// was.
ChangesSource changes_source(const RunHistory& history);

// These functions block, and need the layers to be on this node.
Result<FileList> list_changed_files(const std::filesystem::path& state, const ChangesSource& source,
                                    const DiffViewer& viewer);
Result<DiffPage> read_diff_page(const std::filesystem::path& state, const ChangesSource& source,
                                const DiffViewer& viewer, const DiffRange& range);
Result<Done> write_run_diff(const std::filesystem::path& state, const ChangesSource& source,
                            const DiffViewer& viewer, int fd);

}  // namespace troupe
