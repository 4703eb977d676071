#pragma once

#include <string>
#include <string_view>

// A file's name or a job's words can hold any byte, while PostgreSQL's text is UTF-8 without NUL.
// A byte that it would refuse is stored as a private-use character, and read back as it was.
namespace troupe::sql {

std::string storable(std::string_view bytes);
std::string restored(std::string_view text);

}  // namespace troupe::sql
