#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <cctz/time_zone.h>

#include "config/document/value.hpp"
#include "messages/run_spec.hpp"

// The kinds of value that several blocks share. They behave like the readers in scalars.hpp.
namespace troupe::reading {

// Absolute, with `~/` expanded. A relative path starts at `base`.
std::optional<std::filesystem::path> as_path(const Value& value, const std::filesystem::path& base);

// A path at which there must be a folder.
std::optional<std::filesystem::path> as_folder(const Value& value,
                                               const std::filesystem::path& base);

// The path of a file that the config takes a part of itself from. None if nothing is there.
std::optional<std::filesystem::path> as_included_file(const Value& value,
                                                      const std::filesystem::path& base);

// A path, or a bare name to find on PATH.
std::optional<std::string> as_executable(const Value& value, const std::filesystem::path& base);

// No problem repeats the value, which may be the secret itself.
std::optional<SecretRef> as_secret(const Value& value, const std::filesystem::path& root);

// Without a slash at the end.
std::optional<std::string> as_url(const Value& value);

// HOST or HOST:PORT, which are all that the gateway can match.
std::optional<std::string> as_host(const Value& value);

std::optional<cctz::time_zone> as_zone(const Value& value);

void check_schema_version(const Value& value);

}  // namespace troupe::reading
