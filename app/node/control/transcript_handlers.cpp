#include "app/api/transcript_json.hpp"
#include "app/node/control/run_files.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

Result<TranscriptQuery> transcript_query(const Exchange& exchange) {
  const auto number = exchange.parameter("attempt");
  const auto attempt = reading::parse_number<int>(number);
  if (!number.empty() && !attempt) {
    return fail(Fault::invalid, "`attempt` must be the number of an attempt");
  }
  const auto tail = exchange.parameter("tail");
  if (!tail.empty() && tail != "true" && tail != "false") {
    return fail(Fault::invalid, "`tail` must be true or false");
  }
  // A client may give back the 0 that it was told before the run had started.
  return count_in_query(exchange, "offset", 0).map([&](std::int64_t offset) {
    return TranscriptQuery{attempt == 0 ? std::nullopt : attempt, offset, tail == "true"};
  });
}

}  // namespace

void show_transcript(const Exchange& exchange) {
  const auto query = transcript_query(exchange);
  if (!query) {
    exchange.refuse(query.error());
    return;
  }
  exchange.node.readers().read(FindRun{{exchange.subject}}, [exchange, query = *query](
                                                                const Result<RunHistory>& found) {
    if (!found) {
      exchange.refuse(found.error());
      return;
    }
    const auto read = [state = exchange.state(), run = found->run, query](const auto& secrets) {
      return read_transcript(state, run, query, secrets).map(transcript_view);
    };
    answer_from_files(exchange, {.run = found->run.id,
                                 .other_node = exchange.other_node_of(found->run, query.attempt),
                                 .read = read});
  });
}

}  // namespace troupe
