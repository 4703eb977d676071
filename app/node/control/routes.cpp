#include "app/node/control/routes.hpp"

#include <array>
#include <map>

#include <pwd.h>

#include "app/node/control/exchange.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_body_bytes = 4UL << 20;

constexpr auto control_routes = std::to_array<Route<Exchange>>({
    {"POST", "/v1/runs", submit_runs, Permission::operate},
    {"GET", "/v1/runs", list_runs, Permission::view},
    {"GET", "/v1/runs/*", show_run, Permission::view_run},
    {"GET", "/v1/runs/*/log", show_log, Permission::view_run},
    {"GET", "/v1/runs/*/transcript", show_transcript, Permission::view_run},
    {"GET", "/v1/runs/*/files", show_changed_files, Permission::view_run},
    {"GET", "/v1/runs/*/diff", show_diff, Permission::view_run},
    {"POST", "/v1/runs/*/cancel", cancel_run, Permission::operate_run},
    {"POST", "/v1/runs/*/retry", retry_run, Permission::operate_run},
    {"POST", "/v1/runs/*/continue", continue_run, Permission::operate_run},
    {"POST", "/v1/runs/*/say", say_to_run, Permission::operate_run},
    {"POST", "/v1/runs/*/collect", collect_run, Permission::operate_run},
    {"POST", "/v1/runs/*/apply", apply_changes, Permission::operate_run},
    {"POST", "/v1/runs/*/undo", undo_changes, Permission::operate_run},
    {"POST", "/v1/runs/*/dismiss", dismiss_run, Permission::operate_run},
    {"GET", "/v1/inbox", show_inbox, Permission::view},
    {"GET", "/v1/events", stream_events, Permission::view},
    {"GET", "/v1/repositories", list_repositories, Permission::view},
    {"GET", "/v1/costs", show_costs, Permission::view},
    {"GET", "/v1/results", show_rule_results, Permission::view},
    {"GET", "/v1/budgets", show_budgets, Permission::view_node},
    {"POST", "/v1/prune", prune_runs, Permission::admin},
    {"POST", "/v1/dispatch", dispatch_run, Permission::admin},
    {"POST", "/v1/reviews", submit_review, Permission::admin},
    {"GET", "/v1/capabilities", show_capabilities, Permission::view_node},
    {"POST", "/v1/execs", submit_exec, Permission::admin},
    {"GET", "/v1/execs", list_execs, Permission::admin},
    {"GET", "/v1/execs/*", show_exec, Permission::admin},
    {"GET", "/v1/execs/*/result", await_exec, Permission::admin},
    {"POST", "/v1/execs/*/resolve", resolve_exec, Permission::admin},
    {"POST", "/v1/execs/*/cancel", cancel_exec, Permission::admin},
    {"GET", "/v1/node", show_identity, Permission::view_node},
    {"GET", "/v1/status", show_status, Permission::view_node},
    {"GET", "/v1/defaults", show_defaults, Permission::view_node},
    {"GET", "/v1/nodes", list_nodes, Permission::view_node},
    {"POST", "/v1/nodes/*/remove", remove_node, Permission::admin},
    {"POST", "/v1/nodes/*/drain", drain_node, Permission::admin},
    {"POST", "/v1/nodes/*/undrain", undrain_node, Permission::admin},
    {"GET", "/v1/triggers", list_triggers, Permission::view},
    {"GET", "/v1/deliveries", list_deliveries, Permission::view},
    {"GET", "/v1/deliveries/*", show_delivery, Permission::view_node},
    {"GET", "/v1/metrics", show_metrics, Permission::view_node},
    {"POST", "/v1/pause", pause_node, Permission::admin},
    {"POST", "/v1/resume", resume_node, Permission::operate},
    {"POST", "/v1/reload", reload_config, Permission::admin},
    {"POST", "/v1/yield", yield_node, Permission::owner},
    {"GET", "/v1/actors", list_actors, Permission::view_node},
    {"POST", "/v1/actors/*/kill", kill_actor, Permission::admin},
    {"GET", "/v1/actors/*/trace", trace_actor, Permission::admin},
    {"GET", "/v1/tokens", list_tokens, Permission::admin},
    {"POST", "/v1/tokens", create_token, Permission::admin},
    {"POST", "/v1/tokens/*/revoke", revoke_token, Permission::admin},
    {"POST", "/v1/web/link", make_sign_in_link, Permission::owner},
    {"POST", "/v1/web/local", serve_locally, Permission::owner},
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

// Looking a name up is slow, and nearly all requests come from one user.
std::string user_name(unsigned uid) {
  thread_local std::map<unsigned, std::string> known;
  const auto [user, is_new] = known.try_emplace(uid);
  if (is_new) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> room{};
    ::getpwuid_r(uid, &entry, room.data(), room.size(), &found);
    user->second = found != nullptr ? found->pw_name : "a user";
  }
  return user->second;
}

}  // namespace

http::Admission admit_request(const http::Request& /*head*/) { return max_body_bytes; }

http::Response reject_request(unsigned status, const std::string& message) {
  return json_response(error_view({Fault::invalid, message}), status);
}

void route(Node& node, HttpRequest request, Caller caller) {
  control_router.dispatch({std::move(request), node, std::move(caller)});
}

void route_for_owner(Node& node, http::Request request, http::Respond respond) {
  Caller owner{user_name(request.peer.uid), AccessRole::admin, std::nullopt, true};
  route(node, {std::move(request), std::move(respond)}, std::move(owner));
}

}  // namespace troupe
