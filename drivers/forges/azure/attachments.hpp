#pragma once

#include <optional>
#include <string>

namespace troupe::forges::azure {

// Returns the path below a project at which the API serves the attachment, if the address is one of
// this forge's. `url` is the config's. Only ids and the file's name are taken from the address, so
// it cannot choose the host or the call.
std::optional<std::string> attachment_path(const std::string& url, const std::string& address);

}  // namespace troupe::forges::azure
