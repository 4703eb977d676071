// A rule that fires when CI has failed on a commit.

#include <utility>

#include "config/document/scalars.hpp"
#include "config/triggers/kind.hpp"

namespace troupe::triggers {
namespace {

class CiFilter final : public EventFilter {
 public:
  explicit CiFilter(std::string of) : of_(std::move(of)) {}

  Objection against(const ForgeEvent& event) const override {
    if (event.has_subject() == (of_ == "default-branch")) {
      return event.has_subject() ? "the commit is a pull request's"
                                 : "the commit is the default branch's";
    }
    return of_ == "own" && !event.is_own_pull ? "Troupe did not open this pull request"
                                              : Objection();
  }

  // A payload names only the commit.
  bool may_match(const ForgeEvent& /*event*/) const override { return true; }

  bool checks_sender() const override { return of_ == "pull-requests"; }

  std::string text() const override { return "of " + of_; }

 private:
  std::string of_;
};

std::shared_ptr<const EventFilter> read_ci_filter(reading::Fields& on,
                                                  std::optional<ForgeType> /*forge*/) {
  return std::make_shared<CiFilter>(
      as_one_of(on["of"], {"own", "pull-requests", "default-branch"}).value_or("own"));
}

}  // namespace

TriggerKind ci() { return {"ci", EventType::ci, read_ci_filter}; }

}  // namespace troupe::triggers
