#include "app/chains/commands.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/request_body.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

// The node makes every check. Those here only keep it from answering about something else.
Result<std::string> dispatch_body(const DispatchOrder& order) {
  if (order.flow.starts_with('/')) {
    return fail(Fault::invalid,
                "a flow's name cannot start with \"/\": a dispatch runs a flow, never a command");
  }
  const Json body{{"folder", std::filesystem::current_path() / order.folder},
                  {"flow", order.flow},
                  {"task", order.task}};
  return exact_text(body);
}

}  // namespace

Result<View> send_dispatch(const Invocation& call, const DispatchOrder& order) {
  const auto body = dispatch_body(order);
  auto node = body ? reach_current_node(call) : failure_of(body);
  if (!node) {
    return failure_of(node);
  }
  return node->post("/v1/dispatch", *body);
}

Outcome dispatch(const Invocation& call, const DispatchOrder& order) {
  return send_dispatch(call, order).map([&](const View& record) {
    return present(call, record, record.value("id", ""));
  });
}

}  // namespace troupe::cli
