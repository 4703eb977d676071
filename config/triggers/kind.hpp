#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "messages/forge.hpp"

// Each kind of rule for a forge provides these. Nothing outside this folder names a kind.
namespace troupe {

namespace reading {
class Fields;
}

// An objection says why an event does not fire a rule, and is empty if the event fires it.
using Objection = std::optional<std::string>;

// A filter holds what one rule asks of an event. It sees only events of its kind's type.
class EventFilter {
 public:
  virtual ~EventFilter() = default;

  [[nodiscard]] virtual Objection against(const ForgeEvent& event) const = 0;

  // Tells whether it is worth asking the forge for what the payload left out.
  [[nodiscard]] virtual bool may_match(const ForgeEvent& event) const { return !against(event); }

  // Returns the flow that a matching event asks for. The flow runs only if one of the rules has it.
  [[nodiscard]] virtual std::optional<std::string> wanted_flow(const ForgeEvent& /*event*/) const {
    return std::nullopt;
  }

  // Returns the words with which people address Troupe in a comment, if the rule has any.
  [[nodiscard]] virtual std::optional<std::string> phrase() const { return std::nullopt; }

  // Returns the comment that has made the event match, which may be one remark of a review.
  [[nodiscard]] virtual std::optional<Comment> request_in(const ForgeEvent& event) const {
    return event.comment;
  }

  [[nodiscard]] virtual NeededLabels needed_labels() const { return {}; }

  // Tells whether it matters who caused the event. It does not for the state of Troupe's own work.
  [[nodiscard]] virtual bool checks_sender() const { return true; }

  // Describes the filter in a few words, for lists of rules.
  [[nodiscard]] virtual std::string text() const = 0;
};

struct TriggerKind {
  std::string_view name;  // A rule gives this name as `on.type`.
  EventType event;
  // Reads the kind's own keys of `on`. The forge is empty where the rule's `run` is wrong.
  std::shared_ptr<const EventFilter> (*read)(reading::Fields& on, std::optional<ForgeType> forge);

  // A review is a comment too, and only the first rule that matches it fires.
  [[nodiscard]] bool listens_to(const ForgeEvent& sent) const {
    return sent.type == event || (event == EventType::comment && sent.review);
  }
};

std::span<const TriggerKind> trigger_kinds();

}  // namespace troupe
