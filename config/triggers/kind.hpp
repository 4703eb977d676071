#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "messages/forge.hpp"

// What each kind of rule for a forge provides. Nothing outside this folder names one.
namespace troupe {

namespace reading {
class Fields;
}

// Why an event does not fire a rule. None if it does.
using Objection = std::optional<std::string>;

// What one rule asks of an event. It gets only those of its kind's type.
class EventFilter {
 public:
  virtual ~EventFilter() = default;

  [[nodiscard]] virtual Objection against(const ForgeEvent& event) const = 0;

  // Whether it is worth asking the forge for what the payload left out.
  [[nodiscard]] virtual bool may_match(const ForgeEvent& event) const { return !against(event); }

  // The flow that a matching event asks for. It gets it only if one of the operator's rules has it.
  [[nodiscard]] virtual std::optional<std::string> wanted_flow(const ForgeEvent& /*event*/) const {
    return std::nullopt;
  }

  // In a few words, for lists of rules.
  [[nodiscard]] virtual std::string text() const = 0;
};

struct TriggerKind {
  std::string_view name;  // Its `on.type`.
  EventType event;
  // Reads its own keys of `on`. The forge is none where the rule's `run` is wrong.
  std::shared_ptr<const EventFilter> (*read)(reading::Fields& on, std::optional<ForgeType> forge);
};

std::span<const TriggerKind> trigger_kinds();

}  // namespace troupe
