#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// Returns the secrets, with the texts by which each is known in base64 wherever it begins in the
// encoded bytes. A secret of under 6 bytes is left out, since it would be found by chance.
std::vector<std::string> with_base64_forms(const std::vector<std::string>& secrets);

// Whether the bytes hold one of these forms, also when percent-encoded or broken into lines.
bool holds_encoded(std::string_view bytes, const std::vector<std::string>& forms);

}  // namespace troupe
