#pragma once

#include <filesystem>

#include "app/api/view.hpp"
#include "messages/inbox.hpp"

// The answer to GET /v1/inbox.
namespace troupe {

View inbox_view(const Inbox& inbox, const std::filesystem::path& state);
Inbox read_inbox(const View& view);

}  // namespace troupe
