#include "app/node/control/run_files.hpp"

#include <fmt/core.h>

#include "drivers/secrets/secrets.hpp"
#include "messages/text/strings.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

void pass_to_files(const Exchange& exchange, const RunId& run, const std::string& node) {
  const auto out_of_reach = [=] {
    exchange.refuse({Fault::unavailable,
                     fmt::format("the files of run {} are on the node {}, which cannot be reached",
                                 run.text, node)});
  };
  // A request that came from another node is not passed on again, and `pass_to` says so.
  exchange.peer.node.empty() ? exchange.pass_to(node, out_of_reach) : exchange.pass_to(node);
}

}  // namespace

void answer_from_files(const Exchange& exchange, FileWork work) {
  if (work.other_node) {
    pass_to_files(exchange, work.run, *work.other_node);
    return;
  }
  const FindSpec request{work.run};
  exchange.node.readers().read(request, [exchange,
                                         work = std::move(work)](const Result<RunSpec>& spec) {
    const auto read = [exchange, work, secrets = spec.map(secrets_of)]() -> RequestThreads::Reply {
      const auto view = secrets.map(readable_secrets).and_then(work.read);
      return [exchange, response = view ? json_response(*view) : error_response(view.error())] {
        exchange.respond(response);
      };
    };
    exchange.node.file_threads().post(
        {read, [exchange](const Failure& failure) { exchange.refuse(failure); }, request_deadline,
         work.lane});
  });
}

Result<std::int64_t> count_in_query(const Exchange& exchange, const std::string& name,
                                    std::int64_t otherwise) {
  const auto text = exchange.parameter(name);
  const auto number = text.empty() ? otherwise : reading::parse_number<std::int64_t>(text);
  if (!number || *number < 0) {
    return fail(Fault::invalid, fmt::format("`{}` must be a whole number of 0 or more, not {}",
                                            name, reading::quote(text)));
  }
  return *number;
}

}  // namespace troupe
