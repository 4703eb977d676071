#include "app/node/control/routes.hpp"

#include <array>

#include "app/node/control/exchange.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_body_bytes = 4UL << 20;

constexpr auto control_routes = std::to_array<Route<Exchange>>({
    {"POST", "/v1/runs", submit_runs},
    {"GET", "/v1/runs", list_runs},
    {"GET", "/v1/runs/*", show_run},
    {"GET", "/v1/runs/*/log", show_log},
    {"GET", "/v1/runs/*/transcript", show_transcript},
    {"GET", "/v1/runs/*/files", show_changed_files},
    {"GET", "/v1/runs/*/diff", show_diff},
    {"POST", "/v1/runs/*/cancel", cancel_run},
    {"POST", "/v1/runs/*/retry", retry_run},
    {"POST", "/v1/runs/*/continue", continue_run},
    {"POST", "/v1/runs/*/say", say_to_run},
    {"POST", "/v1/runs/*/collect", collect_run},
    {"POST", "/v1/runs/*/apply", apply_changes},
    {"POST", "/v1/runs/*/undo", undo_changes},
    {"POST", "/v1/prune", prune_runs},
    {"POST", "/v1/dispatch", dispatch_run},
    {"POST", "/v1/reviews", submit_review},
    {"GET", "/v1/capabilities", show_capabilities},
    {"POST", "/v1/execs", submit_exec},
    {"GET", "/v1/execs", list_execs},
    {"GET", "/v1/execs/*", show_exec},
    {"GET", "/v1/execs/*/result", await_exec},
    {"POST", "/v1/execs/*/resolve", resolve_exec},
    {"POST", "/v1/execs/*/cancel", cancel_exec},
    {"GET", "/v1/node", show_identity},
    {"GET", "/v1/status", show_status},
    {"GET", "/v1/nodes", list_nodes},
    {"POST", "/v1/nodes/*/drain", drain_node},
    {"POST", "/v1/nodes/*/undrain", undrain_node},
    {"GET", "/v1/triggers", list_triggers},
    {"GET", "/v1/deliveries", list_deliveries},
    {"GET", "/v1/metrics", show_metrics},
    {"POST", "/v1/pause", pause_node},
    {"POST", "/v1/resume", resume_node},
    {"POST", "/v1/reload", reload_config},
    {"POST", "/v1/yield", yield_node},
    {"GET", "/v1/actors", list_actors},
    {"POST", "/v1/actors/*/kill", kill_actor},
    {"GET", "/v1/actors/*/trace", trace_actor},
});

http::Response no_such_call(const http::Request& request) {
  return error_response({Fault::not_found, "the control API has no " + path_of(request)});
}

http::Response method_not_taken(const http::Request& request, const std::string& /*allowed*/) {
  return reject_request(405, path_of(request) + " does not take " + request.method);
}

http::Response report_bug(const std::exception& bug) {
  return error_response({Fault::internal, bug.what()});
}

constexpr Router<Exchange> control_router{control_routes,
                                          {no_such_call, method_not_taken, report_bug}};

}  // namespace

http::Admission admit_request(const http::Request& /*head*/) { return max_body_bytes; }

http::Response reject_request(unsigned status, const std::string& message) {
  return json_response(error_view({Fault::invalid, message}), status);
}

void route(Node& node, http::Request request, http::Respond respond) {
  Exchange exchange{{std::move(request), std::move(respond)}, node};
  if (const auto name = exchange.parameter("node");
      exchange.query.contains("node") && exchange.is_elsewhere(name)) {
    exchange.pass_to(name);
  } else {
    control_router.dispatch(std::move(exchange));
  }
}

}  // namespace troupe
