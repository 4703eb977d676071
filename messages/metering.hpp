#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/names.hpp"
#include "messages/network.hpp"
#include "messages/outcome.hpp"

namespace troupe {

enum class ModelApi : std::uint8_t { openai_chat, openai_responses, anthropic_messages };

constexpr auto names(ModelApi /*tag*/) {
  using enum ModelApi;
  return name_table<ModelApi>({{openai_chat, "openai-chat"},
                               {openai_responses, "openai-responses"},
                               {anthropic_messages, "anthropic-messages"}});
}

struct Usage {
  std::int64_t turns = 0;
  std::int64_t input_tokens = 0;  // This excludes tokens read from or written to a cache.
  std::int64_t output_tokens = 0;
  std::int64_t cache_read_tokens = 0;
  std::int64_t cache_write_tokens = 0;
  std::optional<double> cost_usd;  // An unknown cost is empty, and never zero.
  bool estimated = false;          // A call could not be priced exactly, and was priced high.

  [[nodiscard]] std::int64_t tokens() const {
    return input_tokens + output_tokens + cache_read_tokens + cache_write_tokens;
  }

  friend bool operator==(const Usage&, const Usage&) = default;
};

// A Surcharge is what a model charges on top for a call whose input, with cached tokens, is longer
// than `above`.
struct Surcharge {
  std::int64_t above = 0;
  double input_factor = 1;
  double output_factor = 1;
};

// Prices are in US dollars for a million tokens.
struct Price {
  double input = 0;
  double output = 0;
  double cache_read = 0;
  double cache_write = 0;
  Surcharge surcharge;
};

// Returns the cost of one call, or nothing if tokens were used that have no price.
std::optional<double> cost_of(const Usage& usage, const std::optional<Price>& price);

// The cost of a sum is unknown if a part called a model at an unknown cost.
Usage operator+(const Usage& left, const Usage& right);

// An Allowance is what an attempt may still use. A member that is not set is no limit.
struct Allowance {
  std::optional<std::int64_t> turns;
  std::optional<std::int64_t> tokens;
  std::optional<double> usd;
};

// A CallFailure says why a model call failed, in the words of the provider or of the gateway.
struct CallFailure {
  Reason reason = Reason::provider_error;
  std::string message;
};

// A Meter is what an attempt's gateway has seen so far.
struct Meter {
  Usage usage;  // This has an estimate for each call in flight, in case it is the last reading.
  std::optional<Reason> stop;  // The gateway has ended the attempt for this reason.
  std::string message;         // The message explains `stop`.
  bool rate_limited = false;   // A call is waiting out a rate limit.
  std::vector<RefusedHost> refused_hosts;
  Usage settled;        // The calls that have ended used this much.
  std::string waiting;  // The provider last said this to a call that is waiting for it.
  std::optional<CallFailure> failure;  // This is set if the last call failed.
  std::string refusal;                 // This says why the gateway first refused a call, if it has.
  std::vector<std::string> reached_hosts;  // The proxy has connected the job to these.
};

}  // namespace troupe
