// The node deletes runs for `troupe prune`, since it is the store's only writer.

#include <algorithm>

#include "app/api/times.hpp"
#include "app/node/control/exchange.hpp"
#include "drivers/json_members.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_runs = 200;

std::optional<ForgetRuns> requested_deletion(const std::string& text) {
  const auto body = parse_foreign(text);
  if (!body.is_object()) {
    return std::nullopt;
  }
  const auto& runs = lenient::member(body, "runs");
  const auto& before = lenient::member(body, "endedBefore");
  const auto kept = body.value("includeKept", Json(false));
  const auto cutoff = parse_instant(std::string(lenient::text_of(before)));
  if (!runs.is_array() || runs.size() > max_runs ||
      !std::all_of(runs.begin(), runs.end(), std::mem_fn(&Json::is_string)) || !kept.is_boolean() ||
      !cutoff) {
    return std::nullopt;
  }
  ForgetRuns request{.ended_before = *cutoff};
  for (const auto& id : runs) {
    request.roots.push_back({id.get<std::string>()});
  }
  request.kept = kept.get<bool>() ? KeptWork::discard : KeptWork::spare;
  return request;
}

}  // namespace

void prune_runs(const Exchange& exchange) {
  auto request = requested_deletion(exchange.body);
  if (!request) {
    exchange.refuse({Fault::invalid,
                     "give `runs` as a list of at most 200 ids, `endedBefore` as a time in RFC "
                     "3339, and any `includeKept` as true or false"});
    return;
  }
  exchange.relay(exchange.node.context().store, std::move(*request),
                 [](const std::vector<RunId>& deleted) {
                   View ids = View::array();
                   for (const auto& id : deleted) {
                     ids.push_back(id.text);
                   }
                   return View{{"deleted", ids}};
                 });
}

}  // namespace troupe
