#pragma once

#include "drivers/json.hpp"
#include "drivers/network_json.hpp"
#include "drivers/posix/child.hpp"
#include "messages/metering.hpp"

// The JSON of the types that are in both the keeper's and the gateway's protocol.
namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Program, argv, env, cwd)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Usage, turns, input_tokens, output_tokens,
                                                cache_read_tokens, cache_write_tokens, cost_usd,
                                                estimated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CallFailure, reason, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Meter, usage, stop, message, rate_limited,
                                                refused_hosts, settled, waiting, failure, refusal,
                                                reached_hosts)

}  // namespace troupe
