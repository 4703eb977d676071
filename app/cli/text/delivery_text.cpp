#include "app/cli/text/delivery_text.hpp"

#include <fmt/core.h>

#include "app/cli/text/run_text.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe {

std::string deliveries_text(const std::vector<Delivery>& deliveries, std::optional<int> width) {
  const std::vector<console::Column> columns{
      {"ID", 2, 8},         {width ? "AGE" : "RECEIVED", 3, 19, 1, true},
      {"FORGE", 5, 12, 6},  {"EVENT", 5, 24, 4},
      {"SUBJECT", 7, 28},   {"DECISION", 8, 8},
      {"REASON", 6, 24, 2}, {"RUN", 8, 8, 3}};
  const auto id_length = width ? 8 : std::string::npos;
  Table table;
  for (const auto& delivery : deliveries) {
    const auto* put_off = delivery.tries > 0 && delivery.decision == DeliveryDecision::pending
                              ? "see `troupe explain ID`"
                              : "";
    table.push_back({delivery.id.substr(0, id_length),
                     time_text(delivery.received_at, width.has_value()), delivery.forge.text,
                     delivery.event, delivery.subject, std::string(name_of(delivery.decision)),
                     delivery.reason ? std::string(name_of(*delivery.reason)) : put_off,
                     delivery.run.value_or(RunId{}).text.substr(0, id_length)});
  }
  return render(columns, std::move(table), width);
}

std::string explanation_text(const Delivery& delivery) {
  auto decision = fmt::format("{} {}{}: {}", delivery.forge.text, delivery.event,
                              delivery.subject.empty() ? "" : " on " + delivery.subject,
                              name_of(delivery.decision));
  decision += delivery.reason ? fmt::format(" ({})", name_of(*delivery.reason)) : "";
  decision += delivery.trigger ? " the rule " + *delivery.trigger : "";
  decision += delivery.run ? ", for run " + delivery.run->text : "";
  decision += delivery.message.empty() ? "" : "; " + delivery.message;
  Table rules;
  for (const auto& trial : delivery.trials) {
    rules.push_back({"  " + trial.trigger, trial.why});
  }
  return printable_line(decision) + '\n' + render(rules);
}

}  // namespace troupe
