#include <algorithm>

#include "app/api/diff_json.hpp"
#include "app/node/control/run_files.hpp"
#include "drivers/attempts/run_changes.hpp"

namespace troupe {
namespace {

using ReadChanges = std::function<Result<View>(const ChangesSource&, const DiffViewer&)>;

// Looking at a job's view is costly, so all who watch one job share a single thread.
FileWork work_on_changes(const Exchange& exchange, const ChangesSource& source, ReadChanges read) {
  const bool is_elsewhere = source.node && exchange.node.context().config.get()->cluster &&
                            exchange.is_elsewhere(*source.node);
  const auto audience =
      exchange.caller.role == AccessRole::admin ? Audience::admin : Audience::team;
  return {.run = source.run,
          .other_node = is_elsewhere ? source.node : std::nullopt,
          .lane = source.layer && !source.final ? label(*source.layer) : "",
          .read = [source, audience, read = std::move(read)](const auto& secrets) {
            return read(source, {audience, secrets});
          }};
}

void answer_from_changes(const Exchange& exchange, ReadChanges read) {
  exchange.node.readers().read(FindRun{{exchange.subject}}, [exchange, read = std::move(read)](
                                                                const Result<RunHistory>& found) {
    found ? answer_from_files(exchange, work_on_changes(exchange, changes_source(*found), read))
          : exchange.refuse(found.error());
  });
}

Result<DiffRange> diff_range(const Exchange& exchange) {
  const auto limit =
      count_in_query(exchange, "limit", static_cast<std::int64_t>(DiffRange{}.limit));
  if (!limit) {
    return failure_of(limit);
  }
  if (*limit == 0) {
    return fail(Fault::invalid, "`limit` must be 1 or more");
  }
  auto after = exchange.parameter("after");
  if (after.find_first_not_of("0123456789abcdef-") != std::string::npos) {
    return fail(Fault::invalid, "`after` must be a page's `next`, or a file's `cursor`");
  }
  return DiffRange{std::move(after),
                   std::min(static_cast<std::size_t>(*limit), max_diff_page_files)};
}

}  // namespace

void show_changed_files(const Exchange& exchange) {
  answer_from_changes(exchange, [state = exchange.state()](const auto& source, const auto& viewer) {
    return list_changed_files(state, source, viewer).map(changed_files_view);
  });
}

void show_diff(const Exchange& exchange) {
  const auto range = diff_range(exchange);
  if (!range) {
    exchange.refuse(range.error());
    return;
  }
  answer_from_changes(
      exchange, [state = exchange.state(), range = *range](const auto& source, const auto& viewer) {
        return read_diff_page(state, source, viewer, range).map(diff_view);
      });
}

}  // namespace troupe
