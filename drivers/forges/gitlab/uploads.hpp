#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace troupe::forges::gitlab {

// Returns the end of an upload's address, `/uploads/SECRET/NAME`, to follow a project's path in the
// API. The rest of the address is never used, so no text can choose the host or the project.
std::optional<std::string> upload_path(std::string_view address);

}  // namespace troupe::forges::gitlab
