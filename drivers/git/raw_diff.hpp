#pragma once

#include <string>
#include <vector>

namespace troupe {

// A RawEdit is one file in the output of `diff-tree` or `diff-index`. A side that is absent has the
// mode 000000.
struct RawEdit {
  std::string path;
  std::string old_mode;
  std::string new_mode;
  std::string old_id;
  std::string new_id;
  std::string status;
};

// Takes the NUL-separated pieces of the output for `-z`, without renames. A job's git may have
// written them, so an entry that is malformed has only its path.
std::vector<RawEdit> parse_raw_diff(const std::vector<std::string>& pieces);

}  // namespace troupe
