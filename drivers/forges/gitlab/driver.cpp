#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/polling.hpp"
#include "drivers/forges/proof.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

using namespace std::chrono_literals;

constexpr auto max_age = 5min;

std::string signing_key(const std::string& secret) {
  constexpr std::string_view prefix = "whsec_";
  const auto key = secret.starts_with(prefix) ? from_base64(secret.substr(prefix.size())) : "";
  return key && !key->empty() ? *key : secret;
}

// Checks a signature as Standard Webhooks defines it. The header may list several signatures.
bool is_signed(const Headers& headers, const std::string& body, const std::string& secret) {
  const auto signatures = header_of(headers, "webhook-signature");
  if (signatures.empty()) {
    return false;
  }
  const auto text = fmt::format("{}.{}.{}", header_of(headers, "webhook-id"),
                                header_of(headers, "webhook-timestamp"), body);
  const auto wanted = "v1," + to_base64(hmac_sha256(signing_key(secret), text));
  return std::ranges::any_of(reading::split(signatures, ' '),
                             [&](auto signature) { return same_secret(signature, wanted); });
}

bool is_recent(const Headers& headers, Instant now) {
  const auto sent = reading::parse_number<std::uint32_t>(header_of(headers, "webhook-timestamp"));
  return sent && std::chrono::abs(now - Instant(std::chrono::seconds(*sent))) <= max_age;
}

std::string delivery_id(const Headers& headers) {
  for (const auto* name : {"webhook-id", "idempotency-key", "x-gitlab-event-uuid"}) {
    if (auto id = header_of(headers, name); !id.empty()) {
      return id;
    }
  }
  return "";
}

tl::expected<Envelope, Rejection> open(const Headers& headers, std::string body,
                                       const std::string& secret, Instant now) {
  if (secret.empty() || !same_secret(header_of(headers, "x-gitlab-token"), secret)) {
    if (secret.empty() || !is_signed(headers, body, secret)) {
      return reject(401, "neither X-Gitlab-Token nor webhook-signature matches the secret");
    }
    if (!is_recent(headers, now)) {
      return reject(401, "webhook-timestamp is over five minutes off; check both clocks");
    }
  }
  auto id = delivery_id(headers);
  if (id.empty()) {
    return reject(400, "webhook-id, Idempotency-Key and X-Gitlab-Event-UUID are all missing");
  }
  if (id.size() > max_name_bytes) {
    return reject(400, fmt::format("a delivery's id may have up to {} bytes", max_name_bytes));
  }
  const auto kind = Field::parse(body)["object_kind"];
  const bool is_named = kind.is_text() && kind.text().size() <= max_name_bytes;
  return Envelope{std::move(id), is_named ? kind.text() : "unknown", std::move(body)};
}

std::string closing_words(const Subject& issue) { return fmt::format("Closes #{}", issue.number); }

// GitLab takes a million characters. The rest is room for disarming quick actions.
constexpr std::size_t max_text_bytes = 600'000;

}  // namespace

const Driver driver{
    .open = open,
    .read = read_event,
    .as_delivered = as_delivered,
    .connect = connect,
    .closing_words = closing_words,
    .max_comment_bytes = max_text_bytes,
    .max_pull_body_bytes = max_text_bytes,
    .lag = 65s,  // A note moves its item's time at most once a minute.
    .closes_from_code = true,
    .counts_suggested_lines = true,
    .oauth = oauth,
};

}  // namespace troupe::forges::gitlab
