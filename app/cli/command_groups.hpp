#pragma once

#include "app/cli/syntax.hpp"

// These commands declare their syntax in the file that implements them. main.cpp has the others'.
namespace troupe::cli {

constexpr const char* about_folder = "The workspace; by default the current folder";

void add_backup_commands(Syntax troupe);
void add_cluster_commands(Syntax troupe);
void add_decision_commands(Syntax troupe);
void add_delivery_commands(Syntax troupe);
void add_dispatch_command(Syntax troupe);
void add_exec_commands(Syntax troupe);
void add_graph_command(Syntax troupe);
void add_loop_commands(Syntax troupe);
void add_prune_command(Syntax troupe);
void add_token_commands(Syntax troupe);
void add_usage_commands(Syntax troupe);
void add_web_command(Syntax troupe);

}  // namespace troupe::cli
