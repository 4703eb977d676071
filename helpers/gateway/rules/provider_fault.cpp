#include "helpers/gateway/rules/provider_fault.hpp"

#include <optional>

#include "drivers/json.hpp"
#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

using Kind = ProviderFault::Kind;

constexpr std::size_t max_quoted_bytes = 600;

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

// The scanner keeps only the start of a string, which may end inside an escape or a character.
std::string unescaped(std::string_view text) {
  constexpr std::size_t longest_escape = 12;
  for (std::size_t cut = 0; cut < std::min(longest_escape, text.size()); ++cut) {
    if (auto plain = from_text<std::string>('"' + std::string(text, 0, text.size() - cut) + '"')) {
      return *plain;
    }
  }
  return std::string(text);
}

// Makes one short line of a text, which may be a proxy's whole web page.
std::string as_line(std::string_view text) {
  std::string line;
  for (const char byte : text.substr(0, max_quoted_bytes)) {
    if (static_cast<unsigned char>(byte) > ' ') {
      line += byte;
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

std::string message_of(const ProviderError& error) {
  const auto& name = error.code.empty() ? error.type : error.code;
  const auto& said = error.message.empty() ? name : error.message;
  return as_line(error.cause.empty() ? said : said + ": " + error.cause);
}

bool is_out_of_quota(const ProviderError& error) {
  const auto is_quota = [](std::string_view name) {
    return has_any(name, {"spend_limit_", "insufficient_quota", "credit_balance_exhausted",
                          "usage_limit_exceeded", "billing_"});
  };
  // Anthropic reports the last two as bad requests, with no code.
  return is_quota(error.code) || is_quota(error.type) ||
         error.message.starts_with("Your credit balance is too low") ||
         error.message.starts_with("You have reached your specified");
}

// A request may be larger than all that a rate limit allows in a minute, and Gemini gives a model
// that the account's tier lacks a limit of 0.
bool exceeds_whole_limit(const ProviderError& error) {
  return error.message.starts_with("Request too large") || has_any(error.message, {"limit: 0,"});
}

Kind kind_of_status(int status) {
  switch (status) {
    case 401:
    case 403: return Kind::bad_key;
    case 402: return Kind::no_quota;
    case 404:
    case 405:
    case 410:
    case 501:
    case 505: return Kind::permanent;
    case 408:
    case 409:
    case 425:
    case 498: return Kind::outage;  // Groq sends 498 when it has no spare capacity.
    case 429: return Kind::rate_limit;
    default: break;
  }
  if (status >= 500) {
    return Kind::outage;
  }
  return status >= 400 ? Kind::bad_request : Kind::permanent;  // No redirect is followed.
}

std::optional<Kind> kind_of_name(std::string_view name) {
  if (const auto status = parse_number<int>(name).value_or(0); status >= 400 && status < 600) {
    return kind_of_status(status);
  }
  const auto lower = lowercase(name);
  if (has_any(lower, {"rate_limit", "too_many_requests", "slow_down"})) {
    return Kind::rate_limit;
  }
  if (has_any(lower, {"overload", "unavailable", "server_error", "timeout"})) {
    return Kind::outage;
  }
  if (has_any(lower, {"authentication", "permission", "api_key"})) {
    return Kind::bad_key;
  }
  if (has_any(lower, {"invalid", "context_length", "too_large", "not_found", "policy", "image",
                      "content_filter", "unsupported"})) {
    return Kind::bad_request;
  }
  return std::nullopt;
}

ProviderFault classified(Kind kind, const ProviderError& error, std::string message) {
  if (is_out_of_quota(error)) {
    kind = Kind::no_quota;
  } else if (kind == Kind::rate_limit && exceeds_whole_limit(error)) {
    kind = Kind::permanent;
  }
  return {kind, std::move(message)};
}

struct ErrorReader final : JsonScanner::Listener {
  void on_scalar(const JsonScanner::Scalar& scalar) override { error.take(scalar); }
  void on_document_end() override {}

  ProviderError error;
};

}  // namespace

void ProviderError::take(const JsonScanner::Scalar& scalar) {
  auto path = scalar.path;
  strip(path, "/response");
  const bool is_inner = strip(path, "/error");
  if (scalar.text == "null") {
    return;
  }
  if (is_one_of(path, {"/code", "/details/error_code"})) {
    code = scalar.text;
  } else if (is_inner && is_one_of(path, {"/type", "/status"})) {
    type = scalar.text;
  } else if (is_one_of(path, {"", "/message", "/detail"})) {
    message = unescaped(scalar.text);
  } else if (path == "/metadata/raw") {
    cause = unescaped(scalar.text);
  }
}

ProviderFault fault_in_reply(int status, std::string_view body) {
  ErrorReader reader;
  JsonScanner().feed(body, reader);
  auto words = message_of(reader.error);
  words = words.empty() ? as_line(body) : words;
  return classified(
      kind_of_status(status), reader.error,
      "the provider answered " + std::to_string(status) + (words.empty() ? "" : ": ") + words);
}

// An error that has no known name is more often the provider's fault than the request's.
ProviderFault fault_in_event(const ProviderError& error) {
  const auto kind =
      kind_of_name(error.code).value_or(kind_of_name(error.type).value_or(Kind::outage));
  const auto words = message_of(error);
  return classified(kind, error,
                    "the provider's reply ended in an error" + (words.empty() ? "" : ": " + words));
}

CallFailure failure_from(const ProviderFault& fault) {
  switch (fault.kind) {
    case Kind::rate_limit:
    case Kind::outage: break;
    case Kind::bad_request:
    case Kind::permanent: return {Reason::provider_rejected, fault.message};
    case Kind::bad_key: return {Reason::provider_auth, fault.message};
    case Kind::no_quota:
      return {Reason::provider_quota, "the quota is exhausted; " + fault.message};
  }
  return {Reason::provider_error, fault.message};
}

}  // namespace troupe::gateway
