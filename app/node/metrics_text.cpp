#include "app/node/metrics_text.hpp"

#include <limits>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "drivers/store/counters.hpp"

namespace troupe {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;
using Labels = std::vector<prometheus::ClientMetric::Label>;

MetricFamily gauge(const char* name, const char* help) { return {name, help, MetricType::Gauge}; }

template <class Number>
MetricFamily& add(MetricFamily& family, Number value, Labels labels = {}) {
  auto& series = family.metric.emplace_back();
  std::erase_if(labels, [](const auto& label) { return label.name.empty(); });
  series.label = std::move(labels);
  (family.type == MetricType::Gauge ? series.gauge.value : series.counter.value) =
      static_cast<double>(value);
  return family;
}

// A gauge without a value has no series.
template <class Number>
MetricFamily gauge(const char* name, const char* help, std::optional<Number> value) {
  auto family = gauge(name, help);
  return value ? add(family, *value) : family;
}

double seconds(Duration span) { return std::chrono::duration<double>(span).count(); }

MetricFamily runs_by_state(const RunCounts& census) {
  auto family = gauge("troupe_runs", "Stored runs, by state.");
  for (const auto& [state, count] : census.runs) {
    add(family, count, {{"state", std::string(name_of(state))}});
  }
  return family;
}

MetricFamily stored_counter(const Counter& counter, const std::vector<Total>& totals) {
  MetricFamily family{std::string(counter.name), std::string(counter.help), MetricType::Counter};
  for (const auto& total : totals) {
    if (total.counter == counter.name) {
      add(family, total.value,
          {{std::string(counter.label), total.label},
           {std::string(counter.second_label), total.second_label}});
    }
  }
  return family;
}

MetricFamily queue_wait(const std::vector<Total>& totals) {
  std::map<std::string, std::uint64_t> waits;
  prometheus::ClientMetric series;
  auto& [count, sum, buckets] = series.histogram;
  for (const auto& total : totals) {
    if (total.counter == queue_waits.name) {
      count += waits[total.label] = static_cast<std::uint64_t>(total.value);
    } else if (total.counter == queue_wait_seconds.name) {
      sum = total.value;
    }
  }
  std::uint64_t so_far = 0;
  for (const auto bound : queue_wait_bounds_ms) {
    buckets.push_back({so_far += waits[std::to_string(bound)], seconds(Duration(bound))});
  }
  buckets.push_back({count, std::numeric_limits<double>::infinity()});
  return {"troupe_queue_wait_seconds",
          "How long an attempt waited to start, once it was due.",
          MetricType::Histogram,
          {series}};
}

MetricFamily actor_restarts(const std::map<std::string, int>& restarts) {
  MetricFamily family{"troupe_actor_restarts_total", "Restarts of actors since the node started.",
                      MetricType::Counter};
  for (const auto& [actor, count] : restarts) {
    add(family, count, {{"actor", actor}});
  }
  return family;
}

MetricFamily last_successes(const Measurements& stored, const Config& config) {
  auto family = gauge("troupe_cron_last_success_timestamp_seconds",
                      "When a cron rule's run last succeeded, or 0 if none has.");
  for (const auto& trigger : config.triggers) {
    if (std::holds_alternative<CronRule>(trigger.on)) {
      const auto last = stored.last_successes.find(trigger.id);
      add(family,
          last == stored.last_successes.end() ? 0 : seconds(last->second.time_since_epoch()),
          {{"trigger", trigger.id}});
    }
  }
  return family;
}

}  // namespace

std::string metrics_text(const Measurements& stored, const Config& config,
                         const std::map<std::string, int>& restarts) {
  const auto& census = stored.census;
  const auto budget = daily_budget(config.budgets);
  std::vector families{
      runs_by_state(census),
      queue_wait(stored.totals),
      gauge("troupe_paused", "1 while the node is paused.", std::optional(census.paused)),
      gauge("troupe_today_usd", "US dollars spent today.", std::optional(census.today.usd)),
      gauge("troupe_today_budget_usd", "The daily budget of US dollars.", budget.usd),
      gauge("troupe_today_starts", "Starts counted today.", std::optional(census.today.starts)),
      gauge("troupe_today_budget_starts", "The daily budget of starts.", budget.starts),
      actor_restarts(restarts),
      last_successes(stored, config)};
  for (const auto& counter : counters) {
    families.push_back(stored_counter(counter, stored.totals));
  }
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace troupe
