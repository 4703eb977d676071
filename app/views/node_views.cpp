#include "app/views/node_views.hpp"

#include <fmt/format.h>

#include "app/views/table.hpp"
#include "drivers/json.hpp"

namespace troupe {

View nodes_view(const std::vector<Member>& members) {
  View list = View::array();
  for (const auto& [facts, state, running, lease_left, rules_differ] : members) {
    const auto& address = facts.address;
    list.push_back(
        {{"name", facts.name},
         {"state", state},
         {"running", running},
         {"slots", facts.slots},
         {"labels", facts.labels},
         {"address", address ? View(fmt::format("{}:{}", address->host, address->port)) : View()},
         {"lease", lease_left
                       ? View(fmt::format(
                             "{}s", std::chrono::ceil<std::chrono::seconds>(*lease_left).count()))
                       : View()},
         {"rulesDiffer", rules_differ}});
  }
  return list;
}

std::string nodes_text(const View& nodes) {
  Table table{{"NODE", "STATE", "RUNNING", "LEASE", "ADDRESS", "LABELS", ""}};
  for (const auto& node : nodes) {
    const auto text = [&](const char* key) {
      return node[key].is_null() ? "-" : node.value(key, "");
    };
    table.push_back({text("name"), text("state"),
                     fmt::format("{}/{}", node.value("running", 0), node.value("slots", 0)),
                     text("lease"), text("address"),
                     fmt::to_string(fmt::join(node["labels"].get<std::vector<std::string>>(), ",")),
                     node.value("rulesDiffer", false) ? "its rules differ from its peers'" : ""});
  }
  return render(table);
}

}  // namespace troupe
