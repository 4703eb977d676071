#include "helpers/gateway/rules/limits.hpp"

#include <sstream>

namespace troupe::gateway {
namespace {

// A sum of costs that meets a cap exactly may fall short of it by rounding.
constexpr double rounding_usd = 1e-12;

CallFailure stop_at(Reason reason, std::string_view limit, auto used, auto allowed) {
  std::ostringstream message;
  message << limit << " is reached: ";
  if (allowed > 0) {
    message << "this attempt used " << used << " of the " << allowed << " left to it";
  } else {
    message << "earlier attempts and runs left nothing of it";
  }
  return {reason, message.str()};
}

}  // namespace

std::optional<CallFailure> limit_reached(const Allowance& allowance, const Usage& used) {
  if (allowance.turns && used.turns >= *allowance.turns) {
    return stop_at(Reason::turn_budget, "maxTurns", used.turns, *allowance.turns);
  }
  if (allowance.tokens && used.tokens() >= *allowance.tokens) {
    return stop_at(Reason::token_budget, "maxTokens", used.tokens(), *allowance.tokens);
  }
  if (!allowance.usd) {
    return std::nullopt;
  }
  if (!used.cost_usd && used.tokens() > 0) {
    return CallFailure{Reason::cost_budget,
                       "maxCostUsd cannot be kept: a model with no price was called"};
  }
  if (const auto cost = used.cost_usd.value_or(0); cost + rounding_usd >= *allowance.usd) {
    return stop_at(Reason::cost_budget, "maxCostUsd", cost, *allowance.usd);
  }
  return std::nullopt;
}

bool could_use_up(const Allowance& allowance, const Usage& used, const Usage& in_flight) {
  return in_flight.turns > 0 &&
         limit_reached({.tokens = allowance.tokens, .usd = allowance.usd}, used + in_flight);
}

}  // namespace troupe::gateway
