#pragma once

#include <string>

#include "app/views/view.hpp"

// A program's output in JSON: text under NAME where it is UTF-8, and otherwise under NAMEBase64.
namespace troupe {

void put_stream(View& view, const std::string& name, std::string bytes);
std::string take_stream(View& view, const std::string& name);

}  // namespace troupe
