#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "drivers/forges/forge.hpp"

// These functions check where a delivery comes from.
namespace troupe::forges {

// A delivery's id and its event's name are stored and listed, so their length is limited.
constexpr std::size_t max_name_bytes = 200;

// Returns an empty text for a missing header.
std::string header_of(const Headers& headers, const std::string& name);

tl::unexpected<Rejection> reject(unsigned status, std::string message);

// Compares in constant time, so that the time taken does not tell where the two differ.
bool same_secret(std::string_view one, std::string_view other);

// These two return raw bytes.
std::string sha256(std::string_view text);
std::string hmac_sha256(std::string_view key, std::string_view text);

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// Returns the value of an Authorization header.
std::string basic_authorization(const std::string& user, const std::string& password);

}  // namespace troupe::forges
