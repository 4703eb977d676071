#pragma once

#include "app/cli/syntax.hpp"

// Commands with a folder of their own, where their words are too.
namespace troupe::cli {

// chains/: loop, decisions, dispatch, mcp and graph.
void add_chain_commands(Syntax troupe);

// console/: console.
void add_console_command(Syntax troupe);

// exec/: exec, execs, approve and deny.
void add_exec_commands(Syntax troupe);

}  // namespace troupe::cli
