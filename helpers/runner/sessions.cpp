#include "helpers/runner/sessions.hpp"

#include <system_error>

namespace troupe {

std::optional<std::filesystem::path> find_session(const std::filesystem::path& folder,
                                                  const std::string& session) {
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().native().ends_with(session + ".jsonl")) {
      return entry->path();
    }
  }
  return std::nullopt;
}

}  // namespace troupe
