#pragma once

#include "drivers/json.hpp"
#include "messages/network.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Network, open, any_public, hosts, private_hosts)

inline void to_json(Json& out, const RefusedHost& refused) { out = as_word(refused); }
inline void from_json(const Json& in, RefusedHost& refused) {
  refused = refusal_from_word(in.get<std::string>());
}

}  // namespace troupe
