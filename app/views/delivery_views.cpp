#include "app/views/delivery_views.hpp"

#include <fmt/core.h>

#include "app/views/run_text.hpp"
#include "app/views/table.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe {

View delivery_view(const Delivery& delivery) {
  View rules = View::array();
  for (const auto& [trigger, matches, why] : delivery.trials) {
    rules.push_back({{"trigger", trigger}, {"matches", matches}, {"why", why}});
  }
  const auto text = [](const std::string& words) { return words.empty() ? View() : View(words); };
  return {{"id", text(delivery.id)},
          {"forge", delivery.forge},
          {"event", delivery.event},
          {"decision", delivery.decision},
          {"reason", delivery.reason},
          {"run", text(delivery.run.value_or(RunId{}).text)},
          {"message", text(delivery.message)},
          {"subject", text(delivery.subject)},
          {"trigger", delivery.trigger},
          {"receivedAt", delivery.id.empty() ? View() : View(format_instant(delivery.received_at))},
          {"rules", rules}};
}

View deliveries_view(const std::vector<Delivery>& deliveries) {
  View list = View::array();
  for (const auto& delivery : deliveries) {
    list.push_back(delivery_view(delivery));
  }
  return list;
}

std::string deliveries_text(const std::vector<Delivery>& deliveries) {
  Table table{{"ID", "RECEIVED", "FORGE", "EVENT", "SUBJECT", "DECISION", "REASON", "RUN"}};
  for (const auto& delivery : deliveries) {
    const auto* put_off = delivery.tries > 0 && delivery.decision == DeliveryDecision::pending
                              ? "see `troupe explain ID`"
                              : "";
    table.push_back({delivery.id, local_time(delivery.received_at), delivery.forge.text,
                     delivery.event, delivery.subject, std::string(name_of(delivery.decision)),
                     delivery.reason ? std::string(name_of(*delivery.reason)) : put_off,
                     delivery.run.value_or(RunId{}).text});
  }
  return render(table);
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
