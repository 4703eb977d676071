#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "drivers/forges/forge.hpp"

// What it takes to tell where a delivery comes from.
namespace troupe::forges {

// Of a delivery's id and of its event, which are stored and listed.
constexpr std::size_t max_name_bytes = 200;

// Empty if there is none.
std::string header_of(const Headers& headers, const std::string& name);

tl::unexpected<Rejection> reject(unsigned status, std::string message);

// The time taken tells nothing of where they differ.
bool same_secret(std::string_view one, std::string_view other);

// These two return raw bytes.
std::string sha256(std::string_view text);
std::string hmac_sha256(std::string_view key, std::string_view text);

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// The value of an Authorization header.
std::string basic_authorization(const std::string& user, const std::string& password);

}  // namespace troupe::forges
