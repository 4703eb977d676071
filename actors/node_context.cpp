#include "actors/node_context.hpp"

namespace troupe {

Inspectable NodeContext::start_actor(const std::string& actor,
                                     const std::function<Inspectable()>& start) {
  restarts.update([&](auto& counts) { ++counts.try_emplace(actor, -1).first->second; });
  return tracer.enrol(actor, start);
}

}  // namespace troupe
