#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace troupe::repositories {

// Returns the message as it is, except that a space is put before the number of each issue that it
// would close: "Fixes # 7". A reference to `own_issue` stays, if it names no repository.
std::string without_closing_words(std::string_view message, std::optional<std::int64_t> own_issue);

// Indents each line that `git am` would take for the start of a patch or of another mail.
std::string safe_for_git_am(std::string_view message);

}  // namespace troupe::repositories
