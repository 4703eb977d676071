#include "drivers/forges/gitlab/system_notes.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "drivers/forges/gitlab/paths.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

// Returns the state of the review that the text tells of, or nothing.
std::string_view verdict_in(std::string_view text) {
  if (text == "approved this merge request") {
    return "approved";
  }
  return text == "requested changes" ? "changes_requested" : "";
}

// An edit that also ticks a box is noted only as the tick, so that counts as an edit.
bool tells_of_an_edit(std::string_view text) {
  constexpr std::array beginnings{"changed the description", "changed title from",
                                  "marked the checklist item", "marked the task"};
  if (text.starts_with('<')) {  // Newer versions write the note of a title in HTML.
    text.remove_prefix(text.find('>') + 1);
  }
  return std::ranges::any_of(beginnings, [&](const char* it) { return text.starts_with(it); });
}

// The text is like "assigned to @a, @b, and @c and unassigned @d".
std::vector<TimelineEntry> assignments_in(std::string_view text, const TimelineEntry& note) {
  std::vector<TimelineEntry> deeds;
  auto kind = TimelineEntry::Kind::assigned;
  for (const std::string_view word : reading::split(text, ' ')) {
    if (word == "unassigned") {
      kind = TimelineEntry::Kind::unassigned;
    } else if (word.starts_with('@')) {
      const std::string login(word.substr(1, word.find(',') - 1));
      deeds.push_back({kind, note.id + ' ' + login, note.at, note.actor, login});
    }
  }
  return deeds;
}

std::string value_in_link(std::string_view link, std::string_view key) {
  const auto start = link.find(key);
  link.remove_prefix(start == std::string_view::npos ? link.size() : start + key.size());
  return std::string(link.substr(0, link.find_first_of("&)")));
}

}  // namespace

std::vector<TimelineEntry> deeds_in_note(std::string_view text, TimelineEntry note) {
  if (text.starts_with("assigned to @") || text.starts_with("unassigned @")) {
    return assignments_in(text, note);
  }
  if (const auto state = verdict_in(text); !state.empty()) {
    note.kind = TimelineEntry::Kind::reviewed;
    note.review = {.state = std::string(state)};
  } else if (text == "marked this merge request as **ready**") {
    note.kind = TimelineEntry::Kind::made_ready;
  } else if (tells_of_an_edit(text)) {
    note.kind = TimelineEntry::Kind::edited;
  } else {
    return {};
  }
  return {std::move(note)};
}

// The titles of the commits come first, and their author can make them look like the link.
std::optional<PushLink> push_link_in(std::string_view text) {
  const auto link = text.substr(text.rfind('\n') + 1);
  if (!text.starts_with("added ") || !link.starts_with("[Compare with previous version](")) {
    return std::nullopt;
  }
  return PushLink{value_in_link(link, "diff_id="), value_in_link(link, "start_sha=")};
}

std::optional<bool> confidentiality_in(std::string_view text) {
  const bool is_hidden = text.ends_with(" confidential");
  return text.starts_with("made the ") && (is_hidden || text.ends_with(" visible to everyone"))
             ? std::optional(is_hidden)
             : std::nullopt;
}

// GitLab writes the note in the background, so it may still be to come.
ForgeResult<ForgeEvent> with_time_of_verdict(const Rest& rest, ForgeEvent event) {
  const auto& review = event.review.value();
  const auto find_time = [&](const Field& newest_first) -> std::optional<Instant> {
    for (const auto& note : newest_first.items()) {
      if (note["system"].flag() && verdict_in(note["body"].text_or_empty()) == review.state &&
          note["author"] && note["author"]["id"].id() == review.author.id) {
        return parse_time(note["created_at"].text());
      }
    }
    return std::nullopt;
  };
  const auto noted = rest.get(
      path_of(event.subject) + "/notes?order_by=created_at&sort=desc&per_page=100", find_time);
  if (!noted && noted.error().kind == ForgeError::Kind::transient) {
    return failure_of(noted);
  }
  const auto time = noted.value_or(std::nullopt).value_or(wall_time() + std::chrono::minutes(1));
  event.at = std::max(time, event.at.value_or(time));
  return event;
}

}  // namespace troupe::forges::gitlab
