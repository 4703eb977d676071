#include "app/cli/command_groups.hpp"

namespace troupe::cli {

void add_chain_commands(Syntax /*troupe*/) {}

}  // namespace troupe::cli
