#pragma once

#include "drivers/workspace/records.hpp"

// These functions decide which files a job must not see. They do no I/O.
namespace troupe::layers {

// Files larger than this are not scanned.
constexpr std::int64_t max_scanned = 1L << 20;

// Secrets of under 16 bytes do not count, since they would be found by chance.
bool holds_any(std::string_view bytes, const std::vector<std::string>& secrets);

Scan scan_of(std::string_view bytes);

// Whether an untracked file is of a kind in which people keep keys and tokens.
bool is_credential_file(const std::string& path, Scan scan);

}  // namespace troupe::layers
