#include "app/api/run_filter.hpp"

#include <iterator>
#include <sstream>

#include <fmt/format.h>

#include "app/api/times.hpp"
#include "messages/text/strings.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_words = 8;
constexpr std::size_t max_search_bytes = 500;

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// Runs and deliveries have these four filters in common.
template <class Filter>
Result<Filter> with_common_filters(Filter filter, Query& query, int max_limit) {
  const auto& limit = query["limit"];
  filter.limit = limit.empty() ? filter.limit : reading::parse_number<int>(limit).value_or(0);
  if (filter.limit < 1 || filter.limit > max_limit) {
    return fail(Fault::invalid, fmt::format("the limit must be a number from 1 to {}, not \"{}\"",
                                            max_limit, limit));
  }
  filter.since = parse_instant(query["since"]);
  if (!filter.since && !query["since"].empty()) {
    return fail(Fault::invalid, "`since` must be a time such as 2027-01-04T08:00:00Z, not " +
                                    reading::quote(query["since"]));
  }
  filter.repository = unless_empty(query["repository"]);
  filter.trigger = unless_empty(query["trigger"]);
  return filter;
}

Query common_query(const auto& filter) {
  return {{"limit", std::to_string(filter.limit)},
          {"since", filter.since ? format_instant(*filter.since) : ""},
          {"repository", filter.repository.value_or("")},
          {"trigger", filter.trigger.value_or("")}};
}

}  // namespace

Result<ListRuns> run_filter(Query query, int max_limit) {
  const auto& state = query["state"];
  ListRuns filter{.state = from_name<RunState>(state), .only_open = state == "open"};
  if (!state.empty() && !filter.state && !filter.only_open) {
    return fail(Fault::invalid, fmt::format("\"{}\" is no state; use one of open, {}", state,
                                            fmt::join(reading::names_of<RunState>(), ", ")));
  }
  if (!query["before"].empty()) {
    filter.before = RunPrefix{query["before"]};
  }
  std::istringstream search(query["search"]);
  filter.words.assign(std::istream_iterator<std::string>(search), {});
  if (filter.words.size() > max_words || query["search"].size() > max_search_bytes) {
    return fail(Fault::invalid, fmt::format("a search has at most {} words and {} bytes", max_words,
                                            max_search_bytes));
  }
  filter.only_roots = query["roots"] == "true";
  return with_common_filters(std::move(filter), query, max_limit);
}

Query query_of(const ListRuns& filter) {
  auto query = common_query(filter);
  query["state"] = filter.state ? name_of(*filter.state) : "";
  query["state"] = filter.only_open ? "open" : query["state"];
  query["before"] = filter.before.value_or(RunPrefix{}).text;
  query["search"] = fmt::to_string(fmt::join(filter.words, " "));
  query["roots"] = filter.only_roots ? "true" : "";
  return query;
}

Result<ListDeliveries> delivery_filter(Query query, int max_limit) {
  const auto& decision = query["decision"];
  ListDeliveries filter{.decision = from_name<DeliveryDecision>(decision)};
  if (!filter.decision && !decision.empty()) {
    return fail(Fault::invalid, fmt::format("{} is no decision; {}", reading::quote(decision),
                                            reading::offer(reading::names_of<DeliveryDecision>())));
  }
  return with_common_filters(std::move(filter), query, max_limit);
}

Query query_of(const ListDeliveries& filter) {
  auto query = common_query(filter);
  query["decision"] = filter.decision ? name_of(*filter.decision) : "";
  return query;
}

}  // namespace troupe
