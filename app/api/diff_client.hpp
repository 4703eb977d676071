#pragma once

#include <functional>
#include <string>

#include "app/api/client.hpp"
#include "drivers/workspace/diff_pages.hpp"

namespace troupe {

// This gets each page with its part of the diff's text, and returns whether it wants more.
using TakeDiffPage = std::function<bool(const DiffPage&, const std::string&)>;

Result<Done> fetch_diff(ApiClient& node, const std::string& run, const TakeDiffPage& take);

}  // namespace troupe
