#include "helpers/runner/sessions.hpp"

#include <system_error>

namespace troupe {

void keep_session(const std::filesystem::path& folder, const std::string& session,
                  const std::filesystem::path& target) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().native().ends_with(session + ".jsonl")) {
      fs::rename(entry->path(), target, error);
      return;
    }
  }
}

}  // namespace troupe
