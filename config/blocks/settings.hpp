#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <cctz/time_zone.h>

#include "config/document/value.hpp"
#include "messages/run_spec.hpp"

// These functions read the kinds of value that several blocks share. They behave like the readers
// in scalars.hpp.
namespace troupe::reading {

// Reads a path and makes it absolute, with `~/` expanded. A relative path starts at `base`.
std::optional<std::filesystem::path> as_path(const Value& value, const std::filesystem::path& base);

// Reads a path at which there must be a folder.
std::optional<std::filesystem::path> as_folder(const Value& value,
                                               const std::filesystem::path& base);

// Reads the path of a file that the config includes. Returns nothing if the file is missing.
std::optional<std::filesystem::path> as_included_file(const Value& value,
                                                      const std::filesystem::path& base);

// Reads a path, or a bare name to find on PATH.
std::optional<std::string> as_executable(const Value& value, const std::filesystem::path& base);

// Reads a list of arguments for a command line.
std::optional<std::vector<std::string>> as_argument_list(const Value& value);

// No error message repeats the value, which may be the secret itself.
std::optional<SecretRef> as_secret(const Value& value, const std::filesystem::path& root);

// Reads a URL, and removes any slash at its end.
std::optional<std::string> as_url(const Value& value);

std::optional<cctz::time_zone> as_zone(const Value& value);

void check_schema_version(const Value& value);

std::optional<std::string> as_shell_command(const Value& value);

}  // namespace troupe::reading
