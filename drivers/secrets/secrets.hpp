#pragma once

#include <string>
#include <vector>

#include <tl/expected.hpp>

#include "messages/run_spec.hpp"

namespace troupe {

// The error says where the secret was looked for.
tl::expected<std::string, std::string> read_secret(const SecretRef& secret);

// Reads a secret that a job is to get. A command is run anew for it.
tl::expected<std::string, std::string> grant_secret(const SecretRef& secret);

// Returns the values to look for in files and texts. A command's values are those that it has
// printed.
std::vector<std::string> readable_secrets(const std::vector<SecretRef>& secrets);

// Returns the secrets that the job gets: those in the `env` of the run and of its MCP servers.
std::vector<SecretRef> secrets_in_env(const RunSpec& spec);

// Returns all of a run's secrets, also those that only its gateway gets.
std::vector<SecretRef> secrets_of(const RunSpec& spec);

// Returns the values of those of the job's secrets that can be read.
std::vector<std::string> granted_secrets(const RunSpec& spec);

}  // namespace troupe
