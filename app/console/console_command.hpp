#pragma once

#include "app/cli/syntax.hpp"

namespace troupe::cli {

void add_console_command(Syntax troupe);

}  // namespace troupe::cli
