#pragma once

#include <filesystem>

#include "config/document/value.hpp"
#include "messages/run_spec.hpp"

// These functions read mappings whose values are texts or secrets, and add to what is there.
namespace troupe::reading {

void read_env(const Value& env, const std::filesystem::path& root, NamedValues& variables);

// Reads the headers that the gateway adds to a request. Their names are kept in lower case.
void read_headers(const Value& block, const std::filesystem::path& root, NamedValues& headers);

}  // namespace troupe::reading
