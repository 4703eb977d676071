#include "app/web/monitoring_handlers.hpp"

#include "actors/dispatcher/budget_windows.hpp"
#include "actors/dispatcher/shortage.hpp"
#include "app/node/call.hpp"
#include "app/node/node.hpp"
#include "app/views/metrics_text.hpp"
#include "app/web/visit.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// Shorter than a scraper waits, so that it hears a 503 rather than nothing.
constexpr Duration timeout = 3s;

// A small write may get through where real work has just failed.
constexpr Duration distrust = 5s;

}  // namespace

void check_health(const Visit& visit) {
  auto& node = visit.node.context();
  const auto answer = [respond = visit.respond](const Result<Done>& checked) {
    respond(checked ? plain_answer(200, "ok")
                    : plain_answer(503, "the store fails or does not answer; see the node's log"));
  };
  if (const auto shortage = disk_shortage(disk_room(node.config.get()->state))) {
    visit.respond(plain_answer(503, shortage->message));
  } else if (std::chrono::abs(node.now() - node.store_failed_at.get()) < distrust) {
    answer(fail(Fault::storage, "it has just failed"));
  } else {
    call(visit.node.system(), node.store, CheckStore{}, answer, timeout);
  }
}

void serve_metrics(const Visit& visit) {
  gather_metrics(visit.node, [respond = visit.respond](const Result<http::Response>& metrics) {
    respond(metrics.value_or(plain_answer(503, "the store fails or does not answer")));
  });
}

void gather_metrics(Node& node, const std::function<void(Result<http::Response>)>& then) {
  auto& context = node.context();
  const auto config = context.config.get();
  call(
      node.system(), context.store, ReadMeasurements{day_start(config->timezone, context.now())},
      [&context, config, then](const Result<Measurements>& stored) {
        then(stored.map([&](const Measurements& measurements) {
          return http::Response{200, metrics_text(measurements, *config, context.restarts.get()),
                                "text/plain; version=0.0.4; charset=utf-8"};
        }));
      },
      timeout);
}

}  // namespace troupe
