#include "app/api/run_filter.hpp"

#include <charconv>

#include <fmt/core.h>

namespace troupe {
namespace {

constexpr int max_limit = 100'000;

}  // namespace

Result<ListRuns> run_filter(const std::string& state, const std::string& limit) {
  ListRuns filter{.state = from_name<RunState>(state), .only_open = state == "open"};
  if (!state.empty() && !filter.state && !filter.only_open) {
    std::string known = "open";
    for (const auto& entry : names(RunState{})) {
      known.append(", ").append(entry.name);
    }
    return fail(Fault::invalid, fmt::format("\"{}\" is no state; use one of {}", state, known));
  }
  const char* end = limit.data() + limit.size();
  const auto parsed = std::from_chars(limit.data(), end, filter.limit);
  if (!limit.empty() && (parsed.ec != std::errc() || parsed.ptr != end || filter.limit < 1 ||
                         filter.limit > max_limit)) {
    return fail(Fault::invalid, fmt::format("the limit must be a number from 1 to {}, not \"{}\"",
                                            max_limit, limit));
  }
  return filter;
}

}  // namespace troupe
