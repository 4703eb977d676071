#include "helpers/gateway/server.hpp"

#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "helpers/gateway/proxy.hpp"
#include "helpers/gateway/rules/mcp_rules.hpp"
#include "helpers/gateway/rules/proxy_policy.hpp"

namespace troupe::gateway {
namespace {

// When descriptors or threads run out, the server can only wait for some connections to end.
void pause_for_resources() { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }

void await_connection(const Fd& listener) {
  pollfd waiting{.fd = listener.get(), .events = POLLIN};
  ::poll(&waiting, 1, -1);
}

}  // namespace

void Server::serve(const Fd& listener) {
  accept_all(listener, [this](Fd socket) { serve_connection(std::move(socket)); });
}

void Server::forward(const Fd& listener, const HostPort& destination) {
  accept_all(listener, [&](const Fd& socket) {
    forward_connection(socket, destination, plan_.network, ledger_);
  });
}

// A listener takes a place only once a connection waits, so idle listeners hold none.
void Server::accept_all(const Fd& listener, const std::function<void(Fd)>& handle) {
  while (true) {
    await_connection(listener);
    auto place = std::make_unique<Capacity::Share>(connections_, 1);
    Fd accepted(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!accepted) {
      pause_for_resources();
      continue;
    }
    try {
      std::thread([&handle, held = std::move(place), socket = std::move(accepted)]() mutable {
        handle(std::move(socket));
      }).detach();
    } catch (const std::system_error&) {
      pause_for_resources();
    }
  }
}

void Server::serve_connection(Fd socket) {
  JobConnection job(std::move(socket));
  while (job.await_request()) {
    if (const auto rejection = answer(job)) {
      refuse(job, *rejection);
    }
  }
}

std::optional<Rejection> Server::answer(JobConnection& job) {
  const auto head = job.read_head();
  if (!head) {
    return head.error();
  }
  if (is_proxy_request(*head)) {
    return plan_.proxies ? serve_proxy_request(*head, plan_.network, job, ledger_)
                         : Rejection{403, "this run has no proxy"};
  }
  if (is_mcp_request(*head)) {
    return mcp_.relay(*head, job);
  }
  if (model_locked_) {
    return Rejection{403, "neither `when` nor an MCP server that is starting can call the model"};
  }
  return plan_.upstream ? call_model(*head, job) : Rejection{404, "this run has no model"};
}

std::optional<Rejection> Server::call_model(const RequestHead& head, JobConnection& job) {
  const auto route = route_request(provider_.upstream, head);
  if (!route) {
    return route.error();
  }
  const Capacity::Share room(body_bytes_, job.body_bound());
  const auto request = job.read_body().and_then([&](std::string body) {
    const std::scoped_lock lock(checking_);
    return check_request(provider_.upstream, std::move(body), provider_.tiers);
  });
  if (!request) {
    ledger_.note_refusal(request.error().message);
    return request.error();
  }
  if (route->metered && plan_.next_message && ::access(plan_.next_message->c_str(), F_OK) == 0) {
    ledger_.stop({Reason::steered, "it was paused, to be given a message"});
  }
  return make_call({provider_, *route, *request, job, ledger_});
}

void Server::refuse(JobConnection& job, const Rejection& rejection) const {
  ReplyHead head{rejection.status, {{"content-type", "application/json"}}};
  if (rejection.status < 500) {
    head.headers.push_back(no_retry);
  }
  job.begin_reply(head);
  job.send_part(
      error_body(plan_.upstream ? plan_.upstream->api : ModelApi::openai_chat, rejection));
  job.end_reply();
}

}  // namespace troupe::gateway
