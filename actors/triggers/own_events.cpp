#include "actors/triggers/own_events.hpp"

#include <algorithm>

#include "config/triggers/kind.hpp"
#include "drivers/forges/forge.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

bool is_own_review(const Review& review) {
  const auto is_own = [](const Comment& remark) { return is_marked(remark.body); };
  return is_marked(review.body) || (reading::trim(review.body).empty() && !review.remarks.empty() &&
                                    std::ranges::all_of(review.remarks, is_own));
}

// A reply in a thread comes as a review that has no text and one remark.
std::string all_that_is_said(const ForgeEvent& event) {
  if (event.comment || !event.review) {
    return event.comment ? event.comment->body : "";
  }
  const auto& review = *event.review;
  return review.body.empty() && review.remarks.size() == 1 ? review.remarks.front().body
                                                           : review.body;
}

}  // namespace

bool is_marked(std::string_view text) { return text.starts_with(forges::mark_start); }

std::vector<OwnLabel> discount_own_labels(ForgeEvent& event, const std::vector<OwnLabel>& own) {
  auto& before = event.labels_before.value();
  std::vector<OwnLabel> shown;
  for (const auto& label : own) {
    const auto is_it = [&](const std::string& name) {
      return reading::lower_case(name) == label.name;
    };
    const auto now = std::ranges::find_if(event.labels, is_it);
    const bool changes_labels =
        event.type == EventType::label || event.change == SubjectChange::relabelled;
    if (changes_labels && (now != event.labels.end()) == label.is_added &&
        std::ranges::any_of(before, is_it) != label.is_added) {
      label.is_added ? before.push_back(*now) : void(std::erase_if(before, is_it));
      shown.push_back(label);
    }
  }
  // A scoped label takes the others of its scope off, which Troupe has not asked for by name.
  if (std::ranges::any_of(shown, &OwnLabel::is_added)) {
    std::erase_if(before,
                  [&](const auto& name) { return std::ranges::count(event.labels, name) == 0; });
  }
  return shown;
}

std::optional<Ignored> why_own(const ForgeEvent& event, const SubjectHistory& known,
                               bool has_own_labels) {
  const auto own = [](const char* deed) { return Ignored{IgnoreReason::self, deed}; };
  if (event.comment && is_marked(event.comment->body)) {
    return own("Troupe wrote this comment");
  }
  if (event.review && is_own_review(*event.review)) {
    return own("Troupe wrote this review");
  }
  if (event.change == SubjectChange::opened && is_marked(event.body)) {
    return own(event.subject.kind == SubjectKind::issue ? "Troupe opened this issue"
                                                        : "Troupe opened this pull request");
  }
  // A draft that a person marks as ready still says that it is one.
  if (event.change == SubjectChange::made_ready && known.is_own_pull && is_marked(event.body) &&
      event.body.find(forges::draft_notice) == std::string::npos) {
    return own("Troupe finished this draft");
  }
  if (event.change == SubjectChange::pushed && known.own_commit) {
    return own("Troupe pushed this commit");
  }
  if (has_own_labels && std::ranges::is_permutation(event.labels, event.labels_before.value())) {
    return own("Troupe changed these labels");
  }
  return std::nullopt;
}

bool is_stop_request(const ForgeEvent& event, const ForgeName& forge, const Config& config) {
  constexpr std::size_t max_bytes = 500;
  constexpr std::string_view order = "stop";
  const auto whole = all_that_is_said(event);
  auto text =
      whole.size() > max_bytes ? "" : reading::lower_case(reading::with_ordinary_blanks(whole));
  text.erase(text.find_last_not_of(".! \t\r\n") + 1);
  if (!text.ends_with(order)) {
    return false;
  }
  text.resize(text.size() - order.size());
  const auto end = text.find_last_not_of(",: \t") + 1;
  const auto is_phrase = [&](const std::string& phrase) {
    const auto wanted = reading::lower_case(phrase);
    return end < text.size() &&
           (reading::trim(text) == wanted || reading::trim(text.substr(0, end)) == wanted);
  };
  return is_phrase("@troupe") || std::ranges::any_of(config.triggers, [&](const Trigger& trigger) {
           const auto* rule = std::get_if<EventRule>(&trigger.on);
           const auto phrase = rule == nullptr ? std::nullopt : rule->filter->phrase();
           return phrase && trigger.forge_name() == forge && is_phrase(*phrase);
         });
}

}  // namespace troupe
