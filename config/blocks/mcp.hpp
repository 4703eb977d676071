#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "config/config.hpp"
#include "config/document/value.hpp"

namespace troupe::reading {

// Reads a run's `mcp` over the servers of the defaults. A server replaces the whole of one with the
// same name, so that no header is sent to another URL than the one beside it.
void read_mcp(const Value& block, const std::filesystem::path& root,
              std::map<std::string, McpServer>& servers);

// Rejects servers that a run names itself if its driver could not use them.
void check_mcp_driver(const Value& block, const RunSpec& spec, const Config& config);

}  // namespace troupe::reading
