#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace troupe::http {

// Percent-encodes text as one segment of a path, or as one value in a query. Text of dots alone is
// encoded too, so that it cannot name a parent folder.
std::string url_encoded(std::string_view text);

// Gives nothing if a percent sign is not followed by two hexadecimal digits.
std::optional<std::string> url_decoded(std::string_view encoded);

}  // namespace troupe::http
