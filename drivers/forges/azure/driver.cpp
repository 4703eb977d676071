#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/proof.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

// The secret is `user:password`, or the password alone.
bool has_secret(const std::string& authorization, const std::string& secret) {
  constexpr std::string_view scheme = "basic ";
  if (secret.empty() || reading::lower_case(authorization.substr(0, scheme.size())) != scheme) {
    return false;
  }
  const auto pair = from_base64(authorization.substr(scheme.size())).value_or("");
  const auto colon = pair.find(':');
  return colon != std::string::npos &&
         (same_secret(pair, secret) || same_secret(pair.substr(colon + 1), secret));
}

tl::expected<Envelope, Rejection> open(const Headers& headers, std::string body,
                                       const std::string& secret, Instant /*now*/) {
  if (!has_secret(header_of(headers, "authorization"), secret)) {
    return reject(401, "the Basic authentication is missing, or does not match the secret");
  }
  const auto root = Field::parse(body);
  auto id = root["id"].text_or_empty();
  if (id.find_first_not_of("0-") == std::string::npos || id.size() > max_name_bytes) {
    // It came from the forge, so it is kept and listed, whatever is wrong with it.
    id = to_hex(sha256(body).substr(0, 16));
  }
  const auto type = root["eventType"];
  const bool is_named = type.is_text() && type.text().size() <= max_name_bytes;
  return Envelope{std::move(id), is_named ? type.text() : "unknown", std::move(body)};
}

std::string closing_words(const Subject& issue) { return fmt::format("Fixes #{}", issue.number); }

}  // namespace

// Azure takes 150,000 characters in a comment and 4,000 in a description. `to_azure` needs the
// rest.
const Driver driver{
    .open = open,
    .read = read_event,
    .as_delivered = as_delivered,
    .connect = connect,
    .closing_words = closing_words,
    .max_comment_bytes = 120'000,
    .max_pull_body_bytes = 3'800,
    .lag = listing_lag,
    .closes_from_code = true,
};

}  // namespace troupe::forges::azure
