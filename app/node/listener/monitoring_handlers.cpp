#include "actors/dispatcher/shortage.hpp"
#include "app/node/call.hpp"
#include "app/node/listener/handlers.hpp"
#include "app/node/metrics.hpp"
#include "app/node/node.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// After a failed write the node is unhealthy for this long, since the check's small write may
// succeed where real work cannot.
constexpr Duration failure_window = 5s;

}  // namespace

void check_health(const PublicRequest& request) {
  auto& node = request.node.context();
  const auto answer = [respond = request.respond](const Result<Done>& checked) {
    respond(checked ? plain_answer(200, "ok")
                    : plain_answer(503, "the store fails or does not answer; see the node's log"));
  };
  if (const auto shortage = disk_shortage(disk_room(node.config.get()->state))) {
    request.respond(plain_answer(503, shortage->message));
  } else if (std::chrono::abs(node.now() - node.store_failed_at.get()) < failure_window) {
    answer(fail(Fault::storage, "it has just failed"));
  } else {
    call(request.node.system(), node.store, CheckStore{}, answer, monitoring_timeout);
  }
}

void serve_metrics(const PublicRequest& request) {
  gather_metrics(request.node, [respond = request.respond](const Result<http::Response>& metrics) {
    respond(metrics.value_or(plain_answer(503, "the store fails or does not answer")));
  });
}

}  // namespace troupe
