#pragma once

#include <string>
#include <string_view>

namespace troupe {

// Text that cannot steer a terminal: control characters other than tab and line feed are written
// out as \xNN.
std::string printable(std::string_view text);

// The same, with line feeds and tabs as spaces.
std::string printable_line(std::string_view text);

}  // namespace troupe
