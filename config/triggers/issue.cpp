// A rule that fires when an issue is opened or assigned.

#include <algorithm>

#include <fmt/format.h>

#include "config/document/scalars.hpp"
#include "config/triggers/kind.hpp"
#include "config/triggers/phrase.hpp"
#include "messages/text/strings.hpp"

namespace troupe::triggers {
namespace {

class IssueFilter final : public EventFilter {
 public:
  explicit IssueFilter(reading::Fields& on)
      : actions_(as_choices(on["action"].required("list opened, assigned or both"),
                            {"opened", "assigned"})),
        phrase_(as_name(on["phrase"])),
        assignees_(as_names(on["assignees"])) {}

  Objection against(const ForgeEvent& event) const override {
    if (std::ranges::count(actions_, name_of(event.change)) == 0) {
      return fmt::format("the issue was {}, not {}", name_of(event.change),
                         fmt::join(actions_, " or "));
    }
    const auto has_phrase = [&](const std::string& text) {
      return find_phrase(text, *phrase_).kind == PhraseUse::Kind::said;
    };
    if (phrase_ && !has_phrase(event.title) && !has_phrase(event.body)) {
      return "neither its title nor its text has the phrase " + *phrase_;
    }
    const auto is_assigned = [&](const std::string& login) {
      return std::ranges::count(event.assignees, reading::lower_case(login), reading::lower_case) >
             0;
    };
    if (!assignees_.empty() && std::ranges::none_of(assignees_, is_assigned)) {
      return fmt::format("it is not assigned to {}", fmt::join(assignees_, " or "));
    }
    return std::nullopt;
  }

  std::string text() const override {
    return fmt::format("{}{}{}{}", fmt::join(actions_, ", "), assignees_.empty() ? "" : " to ",
                       fmt::join(assignees_, ", "), phrase_ ? "; " + *phrase_ : "");
  }

 private:
  std::vector<std::string> actions_;
  std::optional<std::string> phrase_;
  std::vector<std::string> assignees_;
};

std::shared_ptr<const EventFilter> read_issue_filter(reading::Fields& on,
                                                     std::optional<ForgeType> /*forge*/) {
  return std::make_shared<IssueFilter>(on);
}

}  // namespace

TriggerKind issue() { return {"issue", EventType::issue, read_issue_filter}; }

}  // namespace troupe::triggers
