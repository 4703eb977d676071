#pragma once

#include <filesystem>
#include <string>

namespace troupe {

// An agent names the file of its conversation after the session, somewhere in a folder of its own.
// This moves it to where a later run looks. Without one, that run starts afresh.
void keep_session(const std::filesystem::path& folder, const std::string& session,
                  const std::filesystem::path& target);

}  // namespace troupe
