// A rule that fires when the labels of an issue come to match.

#include "config/document/value.hpp"
#include "config/triggers/label_set.hpp"

namespace troupe::triggers {
namespace {

class LabelFilter final : public EventFilter {
 public:
  explicit LabelFilter(reading::Fields& on) {
    if (on["any"].is_empty() && on["all"].is_empty()) {
      on.whole().reject("needs at least one label in any or all");
    }
    labels_ = LabelSet::read(on);
  }

  Objection against(const ForgeEvent& event) const override {
    return labels_.against_change(event);
  }

  // A payload may not tell the labels in full, nor which of them changed.
  bool may_match(const ForgeEvent& /*event*/) const override { return true; }

  NeededLabels needed_labels() const override { return {labels_.any, labels_.all}; }

  std::string text() const override { return labels_.text(); }

 private:
  LabelSet labels_;
};

std::shared_ptr<const EventFilter> read_label_filter(reading::Fields& on,
                                                     std::optional<ForgeType> /*forge*/) {
  return std::make_shared<LabelFilter>(on);
}

}  // namespace

TriggerKind label() { return {"label", EventType::label, read_label_filter}; }

}  // namespace troupe::triggers
