// A rule that fires when one of Troupe's pull requests no longer merges.

#include "config/triggers/kind.hpp"

namespace troupe::triggers {
namespace {

class ConflictFilter final : public EventFilter {
 public:
  Objection against(const ForgeEvent& event) const override {
    return event.conflicts.empty() ? "no conflict has been found yet" : Objection();
  }

  bool may_match(const ForgeEvent& /*event*/) const override { return true; }

  bool checks_sender() const override { return false; }

  std::string text() const override { return "in Troupe's pull requests"; }
};

std::shared_ptr<const EventFilter> read_conflict_filter(reading::Fields& /*on*/,
                                                        std::optional<ForgeType> /*forge*/) {
  return std::make_shared<ConflictFilter>();
}

}  // namespace

TriggerKind conflict() { return {"conflict", EventType::conflict, read_conflict_filter}; }

}  // namespace troupe::triggers
