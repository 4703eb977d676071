// The input is the timeline of an item on a forge. Its first line has a letter for each trait of
// the item. Each other line is an entry: a character each for its kind, its second and its actor,
// and then a name. An entry whose kind is `*` is the text of one of GitLab's system notes.

#include <algorithm>
#include <set>

#include "actors/poller/timeline_events.hpp"
#include "drivers/forges/gitlab/system_notes.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

using Entry = forges::TimelineEntry;

constexpr std::size_t max_entries = 40;
constexpr int kinds = static_cast<int>(Entry::Kind::reviewed) + 1;

Instant at_second(int second) { return Instant(std::chrono::seconds(second)); }

Item item_with(std::string_view traits) {
  Item item{.subject = {.number = 1}, .author = {"a", "a"}, .is_draft = contains(traits, "d")};
  item.fate = contains(traits, "c") ? PullFate::closed : PullFate::open;
  item.labels.assign(contains(traits, "l") ? 1 : 0, "fix");
  if (contains(traits, "p")) {
    item.subject.kind = SubjectKind::pull_request;
    item.head = {.commit = "new", .from_fork = contains(traits, "f")};
  }
  return item;
}

std::vector<Entry> entries_in(std::string_view line, std::size_t number) {
  const auto code = [&](std::size_t at) { return static_cast<unsigned char>(line[at]); };
  Entry entry{static_cast<Entry::Kind>(code(0) % kinds), std::to_string(number),
              at_second(code(1) % 16)};
  if (line[2] != '-') {
    entry.actor = {{line[2]}, {line[2]}, line[2] == 'b'};
  }
  if (line[0] == '*') {
    return forges::gitlab::deeds_in_note(line.substr(3), entry);
  }
  entry.name = line.substr(3);
  return {entry};
}

forges::Timeline timeline_in(std::string_view input) {
  const auto traits = take_until('\n', input);
  forges::Timeline timeline{.item = item_with(traits), .tells_edits = !contains(traits, "e")};
  std::set<std::string> ids;
  for (std::size_t number = 0; !input.empty() && ids.size() < max_entries; ++number) {
    const auto line = take_until('\n', input);
    for (auto& entry : line.size() < 3 ? std::vector<Entry>() : entries_in(line, number)) {
      if (ids.insert(entry.id).second) {
        timeline.entries.push_back(std::move(entry));
      }
    }
  }
  return timeline;
}

void check(const ForgeEvent& event, const forges::Timeline& timeline, Instant since) {
  const auto entry = std::ranges::find(timeline.entries, event.identity,
                                       [](const Entry& it) { return "polled " + it.id; });
  require(entry != timeline.entries.end() && entry->at == event.at && entry->at >= since,
          "each event is an entry that the cursor has not passed");
  require(event.actor.value_or(Person{}).id == entry->actor.value_or(Person{}).id,
          "the actor is never a guess");
  const bool was_edited = std::ranges::any_of(timeline.entries, [&](const Entry& other) {
    return other.kind == Entry::Kind::edited && other.at >= entry->at &&
           !other.actor.value_or(Person{}).is_bot;
  });
  require(!was_edited || !event.polled.value().edits.empty(), "no later edit goes unnoticed");
}

}  // namespace

void exercise(std::string_view input) {
  const auto timeline = timeline_in(input);
  PollCursor cursor{.since = at_second(2)};
  std::set<std::string> identities;
  // The first poll comes too early for half of the entries.
  auto early = timeline;
  early.entries.resize(early.entries.size() / 2);
  for (const auto& polled : {early, timeline}) {
    for (const auto& event : new_events_in(polled, cursor)) {
      check(event, polled, cursor.since);
      require(identities.insert(event.identity).second, "no deed is told twice");
    }
  }
  require(new_events_in(timeline, cursor).empty(), "a poll that finds nothing new tells nothing");
  for (const auto& entry : timeline.entries) {
    require(entry.kind != Entry::Kind::commented || entry.at < cursor.since ||
                identities.contains("polled " + entry.id),
            "no comment is missed");
  }
}

}  // namespace troupe::fuzz
