// These calls continue a run that has ended, and send a message to one that is at work.

#include "app/node/control/exchange.hpp"

namespace troupe {
namespace {

// The answer waits until the message is in the inbox, so that the agent gets it without the node.
void store_message(const Exchange& exchange, const std::string& text) {
  auto& context = exchange.node.context();
  call(exchange.node.system(), context.store,
       SayToRun{{exchange.subject}, text, exchange.caller.name},
       [exchange](const Result<Said>& said) {
         if (!said) {
           exchange.refuse(said.error());
           return;
         }
         const auto& run = said->run;
         exchange.node.context().runtime->pass_messages(
             {run.id, static_cast<int>(run.attempts.size())}, {said->message},
             [send = exchange.respond, view = exchange.views()(run)](const Result<Done>&) {
               send(json_response(view, 202));
             });
       });
}

}  // namespace

void continue_run(const Exchange& exchange) {
  const auto& context = exchange.node.context();
  // A refusal names the budget, which is not for a caller with a scope to know.
  auto request = read_continue_request(
      exchange.body, exchange.caller.scope ? Budgets() : context.config.get()->budgets);
  if (!request) {
    exchange.refuse({Fault::invalid, describe(request.error())});
    return;
  }
  exchange.relay(
      context.store,
      ContinueRun{{exchange.subject},
                  std::move(request->task),
                  request->limits,
                  context.on_demand,
                  exchange.caller.role == AccessRole::admin},
      [views = exchange.views()](const Submitted& stored) -> View {
        return views(StartedRuns{{stored}})["runs"].front();
      },
      201);
}

// In a cluster, the run's node hears of the message from the database.
void say_to_run(const Exchange& exchange) {
  const auto text = read_say_request(exchange.body);
  if (!text) {
    exchange.refuse({Fault::invalid, describe(text.error())});
    return;
  }
  store_message(exchange, *text);
}

}  // namespace troupe
