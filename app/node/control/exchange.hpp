#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include "app/api/other_node.hpp"
#include "app/api/responses.hpp"
#include "app/api/router.hpp"
#include "app/api/view.hpp"
#include "app/node/call.hpp"
#include "app/node/control/requested_runs.hpp"
#include "app/node/control/run_views.hpp"
#include "app/node/node.hpp"
#include "config/run_request.hpp"
#include "drivers/json.hpp"

namespace troupe {

// One request to the control API, with the means to answer it.
struct Exchange : HttpRequest {
  Node& node;
  Caller caller;

  void answer(const View& view, unsigned status = 200) const {
    respond(json_response(view, status));
  }
  void refuse(const Failure& failure) const { respond(error_response(failure)); }

  [[nodiscard]] bool is_elsewhere(const std::string& name) const {
    return name != node.context().name;
  }

  [[nodiscard]] std::optional<std::string> other_node_of(const RunRecord& run,
                                                         std::optional<int> attempt = {}) const {
    const auto& context = node.context();
    return node_with_files(run, attempt, context.config.get()->cluster ? context.name : "");
  }

  // Passes the request to another node. `otherwise` answers if that node cannot be reached.
  void pass_to(const std::string& name, std::function<void()> otherwise = {}) const;

  [[nodiscard]] std::filesystem::path state() const { return node.context().config.get()->state; }

  [[nodiscard]] RunViews views() const { return {state(), caller}; }

  template <class Request>
  using ViewOf = std::function<View(const typename Request::Reply&)>;

  // Asks an actor, and answers with what `view` makes of its reply.
  template <class Receiver, class Request>
  void relay(const Receiver& actor, Request request, ViewOf<Request> view,
             unsigned status = 200) const {
    if constexpr (requires { request.who; }) {
      request.who = caller.name;
    }
    call(node.system(), actor, std::move(request), answer_with<Request>(std::move(view), status));
  }

  // Reads from the store without waiting for its writer, and answers in the same way.
  template <class Request>
  void read(Request request, ViewOf<Request> view) const {
    node.readers().read(std::move(request), answer_with<Request>(std::move(view), 200));
  }

  template <class Request>
  [[nodiscard]] OnReply<Request> answer_with(ViewOf<Request> view, unsigned status) const {
    return [send = respond, view = std::move(view), status](const auto& reply) {
      send(reply ? json_response(view(*reply), status) : error_response(reply.error()));
    };
  }
};

// permissions.cpp. It calls `handle` if the caller has the permission, and otherwise refuses.
void authorize(Exchange exchange, Permission permission,
               const std::function<void(const Exchange&)>& handle);

// submit_handler.cpp
void submit_runs(const Exchange& exchange);

// run_handlers.cpp
void list_runs(const Exchange& exchange);
void show_run(const Exchange& exchange);
void show_log(const Exchange& exchange);
void cancel_run(const Exchange& exchange);
void retry_run(const Exchange& exchange);
void apply_changes(const Exchange& exchange);
void undo_changes(const Exchange& exchange);
void collect_run(const Exchange& exchange);
void dismiss_run(const Exchange& exchange);

// diff_handlers.cpp
void show_changed_files(const Exchange& exchange);
void show_diff(const Exchange& exchange);

// transcript_handlers.cpp
void show_transcript(const Exchange& exchange);

// steering_handlers.cpp
void continue_run(const Exchange& exchange);
void say_to_run(const Exchange& exchange);

// prune_handler.cpp
void prune_runs(const Exchange& exchange);

// chain_handlers.cpp
void dispatch_run(const Exchange& exchange);
void submit_review(const Exchange& exchange);

// exec_handlers.cpp
void show_capabilities(const Exchange& exchange);
void submit_exec(const Exchange& exchange);
void list_execs(const Exchange& exchange);
void show_exec(const Exchange& exchange);
void resolve_exec(const Exchange& exchange);
void cancel_exec(const Exchange& exchange);
void await_exec(const Exchange& exchange);

// cluster_handlers.cpp
void list_nodes(const Exchange& exchange);
void drain_node(const Exchange& exchange);
void undrain_node(const Exchange& exchange);
void remove_node(const Exchange& exchange);

// overview_handlers.cpp
void show_inbox(const Exchange& exchange);
void stream_events(const Exchange& exchange);
void list_repositories(const Exchange& exchange);
void list_triggers(const Exchange& exchange);
void list_deliveries(const Exchange& exchange);
void show_delivery(const Exchange& exchange);

// cost_handlers.cpp
void show_costs(const Exchange& exchange);
void show_rule_results(const Exchange& exchange);
void show_budgets(const Exchange& exchange);

// access_handlers.cpp
void list_tokens(const Exchange& exchange);
void create_token(const Exchange& exchange);
void revoke_token(const Exchange& exchange);
void make_sign_in_link(const Exchange& exchange);
void serve_locally(const Exchange& exchange);

// node_handlers.cpp
void show_identity(const Exchange& exchange);
void show_status(const Exchange& exchange);
void show_defaults(const Exchange& exchange);
void show_metrics(const Exchange& exchange);
void pause_node(const Exchange& exchange);
void resume_node(const Exchange& exchange);
void reload_config(const Exchange& exchange);
void yield_node(const Exchange& exchange);
void list_actors(const Exchange& exchange);
void kill_actor(const Exchange& exchange);
void trace_actor(const Exchange& exchange);

}  // namespace troupe
