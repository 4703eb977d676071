#include <fmt/core.h>

#include "actors/exec/exec_rules.hpp"
#include "app/api/exec_json.hpp"
#include "app/node/control/exchange.hpp"
#include "config/exec_request.hpp"
#include "messages/actors/exec_broker.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// The longest wait stays well within the deadline of a request to an actor.
constexpr int max_wait_ms = 20'000;

// A caller on the listener has no process on any node.
std::string who_asks(const Exchange& exchange) {
  const auto& peer = exchange.peer;
  if (peer.pid == 0) {
    return exchange.caller.name;
  }
  return fmt::format("{} (uid {}, pid {})",
                     peer.node.empty() ? exchange.caller.name : "a user on " + peer.node, peer.uid,
                     peer.pid);
}

auto ticket_view(const char* key_for_repeated) {
  return [key_for_repeated](const ExecTicket& ticket) {
    auto view = receipt_view(ticket.receipt);
    view[key_for_repeated] = ticket.repeated;
    return view;
  };
}

// The answer may be huge, so it is built on the thread that reads the output from the disk.
void send_result(const Exchange& exchange, const ExecReceipt& receipt) {
  if (const auto& node = receipt.request.node; !node.empty() && exchange.is_elsewhere(node)) {
    const bool has_output = receipt.outcome.state != ExecState::denied &&
                            (receipt.outcome.exit_code || !receipt.outcome.output_lost);
    has_output ? exchange.pass_to(node) : exchange.answer(finished_view(receipt, {}));
    return;
  }
  exchange.node.context().runtime->read_exec_output(
      receipt, [exchange, receipt](Result<ExecOutput> output) {
        output ? exchange.answer(finished_view(receipt, std::move(*output)))
               : exchange.refuse(output.error());
      });
}

void submit_here(const Exchange& exchange, ExecRequest request) {
  auto& node = exchange.node.context();
  auto ruling = rule_on(request.argv, node.config.get()->exec);
  exchange.relay(
      node.store,
      SubmitExec{std::move(request), who_asks(exchange), std::move(ruling), node.boot_id},
      ticket_view("replayed"), 202);
}

// The request is passed on with its id, which this node may have chosen, so that it runs once even
// if it is sent twice.
void pass_on(Exchange exchange, const ExecRequest& request, const std::string& node) {
  auto body = Json::parse(exchange.body);
  body["id"] = request.id;
  exchange.body = to_text(body);
  exchange.pass_to(node);
}

// If the attempt cannot be found, the exec is submitted here, and the store says what is wrong.
void submit_beside_attempt(const Exchange& exchange, const ExecRequest& request,
                           const AttemptId& attempt) {
  exchange.node.readers().read(
      FindRun{{attempt.run.text}},
      [exchange, request, number = attempt.number](const Result<RunHistory>& found) {
        const auto node = found ? exchange.other_node_of(found->run, number) : std::nullopt;
        node ? pass_on(exchange, request, *node) : submit_here(exchange, request);
      });
}

}  // namespace

void show_capabilities(const Exchange& exchange) { exchange.answer(capabilities_view()); }

// The node that is to run an exec decides on it, by its own config.
void submit_exec(const Exchange& exchange) {
  const auto request = read_exec_request(exchange.body);
  if (!request) {
    exchange.refuse(request.error());
  } else if (!request->node.empty() && exchange.is_elsewhere(request->node)) {
    pass_on(exchange, *request, request->node);
  } else if (const auto& attempt = request->attempt) {
    submit_beside_attempt(exchange, *request, *attempt);
  } else {
    submit_here(exchange, *request);
  }
}

void list_execs(const Exchange& exchange) {
  const auto status = exchange.parameter("status");
  const ListExecs request{.state = from_name<ExecState>(status)};
  if (!request.state && !status.empty()) {
    exchange.refuse({Fault::invalid, "status must be waiting, running or the end of an exec"});
    return;
  }
  exchange.read(request, [](const auto& receipts) {
    View list = View::array();
    for (const auto& receipt : receipts) {
      list.push_back(receipt_view(receipt));
    }
    return list;
  });
}

void show_exec(const Exchange& exchange) {
  exchange.read(FindExec{exchange.subject}, receipt_view);
}

void resolve_exec(const Exchange& exchange) {
  const auto decision = read_exec_decision(exchange.body);
  if (!decision) {
    exchange.refuse(decision.error());
    return;
  }
  auto& node = exchange.node.context();
  exchange.relay(node.store,
                 ResolveExec{exchange.subject, {*decision, who_asks(exchange)}, node.boot_id},
                 ticket_view("alreadyResolved"));
}

void cancel_exec(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, CancelExec{exchange.subject, who_asks(exchange)},
                 [](const ExecTicket& ticket) { return receipt_view(ticket.receipt); });
}

void await_exec(const Exchange& exchange) {
  const auto given = exchange.parameter("waitMs");
  const int wait = given.empty() ? max_wait_ms : reading::parse_number<int>(given).value_or(-1);
  if (wait < 0 || wait > max_wait_ms) {
    exchange.refuse({Fault::invalid, fmt::format("waitMs must be from 0 to {}", max_wait_ms)});
    return;
  }
  call(exchange.node.system(), exchange.node.context().registry.slot<ExecBrokerActor>(),
       AwaitExec{exchange.subject, Duration(wait)},
       [exchange](const Result<AwaitExec::Reply>& ended) {
         if (!ended) {
           exchange.refuse(ended.error());
         } else if (const auto& receipt = *ended) {
           send_result(exchange, *receipt);
         } else {
           exchange.answer({{"event", nullptr}, {"id", exchange.subject}});
         }
       });
}

}  // namespace troupe
