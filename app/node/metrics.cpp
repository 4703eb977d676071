#include "app/node/metrics.hpp"

#include "actors/dispatcher/budget_windows.hpp"
#include "app/node/metrics_text.hpp"
#include "app/node/node.hpp"

namespace troupe {

void gather_metrics(Node& node, const std::function<void(Result<http::Response>)>& then) {
  auto& context = node.context();
  const auto config = context.config.get();
  node.readers().read(
      ReadMeasurements{day_start(config->timezone, context.now())},
      [&context, config, then](const Result<Measurements>& stored) {
        then(stored.map([&](const Measurements& measurements) {
          return http::Response{200, metrics_text(measurements, *config, context.restarts.get()),
                                "text/plain; version=0.0.4; charset=utf-8"};
        }));
      },
      monitoring_timeout);
}

}  // namespace troupe
