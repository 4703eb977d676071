#include "actors/runs/sightings.hpp"

#include <algorithm>

#include "messages/text/strings.hpp"

namespace troupe::runs {
namespace {

// A forge stamps an item and the entry in its timeline one after the other, in whole seconds.
constexpr auto stamp_gap = std::chrono::seconds(2);

// A forge that is behind with its webhooks stamps them late, but not by more than this.
constexpr auto latest_stamp = std::chrono::hours(1);

Sighting sighting_of(const ForgeEvent& event, std::string name, std::string value, Instant now) {
  return {std::move(name), std::move(value), event.polled.has_value(), event.at.value_or(now)};
}

template <class Use>
void for_each_label_change(const ForgeEvent& event, Instant now, Use use) {
  const auto compare = [&](const auto& with, const auto& without, const char* value) {
    for (const auto& label : with) {
      if (std::ranges::count(without, label) == 0) {
        use(label, sighting_of(event, "label " + reading::lower_case(label), value, now));
      }
    }
  };
  if (event.labels_before) {
    compare(event.labels, *event.labels_before, "on");
    compare(*event.labels_before, event.labels, "off");
  }
}

// A webhook's time is that of its deed or later. So a delivered deed is another than a polled one
// before it only if the first was seen to be reversed in between. Should that go unseen, the next
// poll finds both.
bool is_same_deed(const Sighting& deed, const Sighting& other, std::span<const Sighting> known) {
  if (other.is_polled == deed.is_polled || other.name != deed.name || other.value != deed.value) {
    return false;
  }
  if (deed.value.empty() || deed.is_polled) {
    return deed.value.empty() || other.at >= deed.at - stamp_gap;
  }
  const auto reverses_it = [&](const Sighting& third) {
    return third.name == deed.name && third.value != deed.value && third.at >= other.at &&
           third.at <= deed.at;
  };
  return deed.at <= other.at + stamp_gap ||
         (deed.at <= other.at + latest_stamp && std::ranges::none_of(known, reverses_it));
}

}  // namespace

std::string single_deed_of(const ForgeEvent& event) {
  if (event.review && !event.review->id.empty()) {
    return "review " + event.review->id;
  }
  if (event.comment) {
    return "comment " + event.comment->id;
  }
  if (event.head && !event.failed_checks.empty()) {
    return "ci " + event.head->commit;
  }
  if (event.head && event.change == SubjectChange::pushed) {
    return "push " + event.head->commit;
  }
  // An issue that is opened with labels has a second event for the opening.
  return event.change == SubjectChange::opened && event.type != EventType::label ? "opened" : "";
}

std::vector<Sighting> sightings_in(const ForgeEvent& event, Instant now) {
  using enum SubjectChange;
  std::vector<Sighting> deeds;
  const auto add = [&](std::string name, std::string_view value) {
    deeds.push_back(sighting_of(event, std::move(name), std::string(value), now));
  };
  if (auto deed = single_deed_of(event); !deed.empty()) {
    add(std::move(deed), "");
  } else if (event.review) {
    add("review by " + event.review->author.id, event.review->state);
  } else if (event.change == closed || event.change == reopened) {
    add("state", name_of(event.change));
  } else if (event.change == made_ready) {
    add("draft", name_of(event.change));
  } else if (event.change == assigned && event.type == EventType::issue) {
    for (const auto& login : event.assignees) {
      add("assignee " + reading::lower_case(login), "on");
    }
  }
  if (event.type == EventType::label || event.type == EventType::pull_request) {
    for_each_label_change(event, now,
                          [&](const auto&, Sighting deed) { deeds.push_back(std::move(deed)); });
  }
  return deeds;
}

const Sighting* copy_of(const Sighting& deed, std::span<const Sighting> known) {
  const auto copy = std::ranges::find_if(
      known, [&](const Sighting& other) { return is_same_deed(deed, other, known); });
  return copy == known.end() ? nullptr : &*copy;
}

bool may_be_new(std::span<const Sighting> deeds, std::span<const Sighting> known) {
  return std::ranges::any_of(deeds, [&](const Sighting& deed) {
    const auto* const copy = copy_of(deed, known);
    return copy != nullptr && !deed.value.empty() && deed.at > copy->at + stamp_gap;
  });
}

std::optional<Ignored> why_copy(std::span<const Sighting> deeds, std::span<const Sighting> known) {
  bool is_all_known = !deeds.empty();
  for (const auto& deed : deeds) {
    const auto* const copy = copy_of(deed, known);
    if (copy != nullptr && copy->run) {
      return Ignored{IgnoreReason::duplicate,
                     "the same event has already gone to run " + copy->run->text};
    }
    is_all_known = is_all_known && copy != nullptr;
  }
  if (!is_all_known) {
    return std::nullopt;
  }
  return Ignored{IgnoreReason::duplicate, deeds.front().is_polled
                                              ? "a webhook has already brought the same event"
                                              : "a poll has already found the same event"};
}

void discount_copied_labels(ForgeEvent& event, std::span<const Sighting> known, Instant now) {
  auto before = event.labels_before;
  for_each_label_change(event, now, [&](const std::string& label, const Sighting& deed) {
    if (copy_of(deed, known) != nullptr && std::erase(before.value(), label) == 0) {
      before->push_back(label);
    }
  });
  event.labels_before = std::move(before);
}

}  // namespace troupe::runs
