#include "config/triggers/label_set.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "config/document/scalars.hpp"
#include "messages/text/strings.hpp"

namespace troupe::triggers {

LabelSet LabelSet::read(reading::Fields& on) {
  return {.any = as_names(on["any"]), .all = as_names(on["all"]), .none = as_names(on["none"])};
}

Objection LabelSet::against(const Labels& labels) const {
  const auto has = [&](const std::string& wanted) {
    return std::ranges::count(labels, reading::lower_case(wanted), reading::lower_case) > 0;
  };
  if (!any.empty() && std::ranges::none_of(any, has)) {
    return fmt::format("it has none of the labels {}", fmt::join(any, ", "));
  }
  if (const auto lacking = std::ranges::find_if_not(all, has); lacking != all.end()) {
    return "it lacks the label " + *lacking;
  }
  const auto barred = std::ranges::find_if(none, has);
  return barred == none.end() ? Objection() : "it has the label " + *barred;
}

Objection LabelSet::against_change(const ForgeEvent& event) const {
  if (auto objection = against(event.labels)) {
    return objection;
  }
  const bool has_keys = !any.empty() || !all.empty() || !none.empty();
  const bool held_before = has_keys && event.labels_before && !against(*event.labels_before);
  return held_before ? "its labels matched already before this change" : Objection();
}

std::string LabelSet::text() const {
  std::vector<std::string> parts;
  for (const auto& [key, labels] :
       {std::pair("any", &any), std::pair("all", &all), std::pair("none", &none)}) {
    if (!labels->empty()) {
      parts.push_back(fmt::format("{} of {}", key, fmt::join(*labels, ", ")));
    }
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace troupe::triggers
