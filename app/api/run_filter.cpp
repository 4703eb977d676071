#include "app/api/run_filter.hpp"

#include <fmt/format.h>

#include "messages/text/strings.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

constexpr int max_limit = 100'000;

}  // namespace

Result<ListRuns> run_filter(const std::string& state, const std::string& limit) {
  ListRuns filter{.state = from_name<RunState>(state), .only_open = state == "open"};
  if (!state.empty() && !filter.state && !filter.only_open) {
    return fail(Fault::invalid, fmt::format("\"{}\" is no state; use one of open, {}", state,
                                            fmt::join(reading::names_of<RunState>(), ", ")));
  }
  filter.limit = limit.empty() ? filter.limit : reading::parse_number<int>(limit).value_or(0);
  if (filter.limit < 1 || filter.limit > max_limit) {
    return fail(Fault::invalid, fmt::format("the limit must be a number from 1 to {}, not \"{}\"",
                                            max_limit, limit));
  }
  return filter;
}

}  // namespace troupe
