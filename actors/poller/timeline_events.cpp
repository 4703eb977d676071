#include "actors/poller/timeline_events.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

#include <fmt/core.h>

#include "drivers/forges/field.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using Entry = forges::TimelineEntry;
using Entries = std::span<const Entry>;
using EntryKind = Entry::Kind;
using LabelNames = std::vector<std::string>;

constexpr auto one_tick = std::chrono::seconds(1);  // A deed's entries may fall across two seconds.

bool is_about_a_label(const Entry& entry) {
  return entry.kind == EntryKind::labelled || entry.kind == EntryKind::unlabelled;
}

bool have_one_actor(const Entry& one, const Entry& other) {
  return one.actor && other.actor && one.actor->id == other.actor->id;
}

bool has_kind(Entries entries, EntryKind kind) {
  return std::ranges::find(entries, kind, &Entry::kind) != entries.end();
}

void set_label(LabelNames& labels, const std::string& name, bool is_on) {
  std::erase(labels, name);
  if (is_on) {
    labels.push_back(name);
  }
}

void apply_labels(LabelNames& labels, Entries entries) {
  for (const auto& entry : entries) {
    if (is_about_a_label(entry)) {
      set_label(labels, entry.name, entry.kind == EntryKind::labelled);
    }
  }
}

LabelNames names_changed_again(Entries deed, Entries later) {
  LabelNames names;
  for (const auto& entry : deed) {
    const auto repeats_it = [&](const Entry& next) {
      return next.kind == entry.kind && next.name == entry.name;
    };
    if (is_about_a_label(entry) && std::ranges::any_of(later, repeats_it)) {
      names.push_back(reading::lower_case(entry.name));
    }
  }
  return names;
}

// Replays an item's timeline. The item may be older than its entries, so they have the last word.
class Replay {
 public:
  Replay(const forges::Timeline& timeline, PollCursor& cursor)
      : timeline_(timeline), cursor_(cursor) {
    for (const auto& entry : std::views::reverse(entries_)) {
      if (is_about_a_label(entry)) {
        set_label(labels_, entry.name, entry.kind == EntryKind::unlabelled);
      } else if (entry.kind == EntryKind::closed || entry.kind == EntryKind::reopened) {
        is_closed_ = entry.kind == EntryKind::reopened;
      }
    }
    last_labels_ = labels_;
    apply_labels(last_labels_, entries_);
  }

  std::vector<ForgeEvent> new_events() && {
    std::vector<ForgeEvent> events;
    for (std::size_t at = 0; at < entries_.size();) {
      const auto deed = deed_at(at);
      const auto later = entries_.subspan(at += deed.size());
      const auto before = labels_;
      apply_labels(labels_, deed);
      is_closed_ = closed_after(deed);
      if (!is_new(deed.front()) || is_unconfirmed_push(deed.front(), later)) {
        continue;
      }
      for (const auto& entry : deed) {
        cursor_.stored[key_of(entry)] = entry.at;
      }
      if (auto event = event_for(deed.back(), before, later)) {
        event->polled = {why_undone(deed.back(), later), standing_labels(event->labels, later),
                         edits_after(deed.back(), later), names_changed_again(deed, later)};
        events.push_back(std::move(*event));
      }
    }
    return events;
  }

 private:
  [[nodiscard]] std::string key_of(const Entry& entry) const {
    return item_key(item_.subject) + ' ' + entry.id;
  }

  [[nodiscard]] bool is_new(const Entry& entry) const {
    return entry.at >= std::max(cursor_.floor, cursor_.since) &&
           !cursor_.stored.contains(key_of(entry));
  }

  // Labels that one person has changed together are one event.
  [[nodiscard]] Entries deed_at(std::size_t start) const {
    const auto& first = entries_[start];
    std::set<std::string> touched{first.name};
    const auto belongs = [&](const Entry& entry) {
      return is_about_a_label(first) && is_about_a_label(entry) && have_one_actor(first, entry) &&
             entry.at <= first.at + one_tick && is_new(entry) == is_new(first) &&
             touched.insert(entry.name).second;
    };
    const auto rest = entries_.subspan(start + 1);
    return {&first,
            1 + static_cast<std::size_t>(std::ranges::find_if_not(rest, belongs) - rest.begin())};
  }

  [[nodiscard]] bool closed_after(Entries entries) const {
    bool is_closed = is_closed_;
    for (const auto& entry : entries) {
      is_closed =
          entry.kind == EntryKind::closed || (is_closed && entry.kind != EntryKind::reopened);
    }
    return is_closed;
  }

  // The item and its timeline disagree while a push is under way, and a later poll settles that.
  [[nodiscard]] bool is_unconfirmed_push(const Entry& entry, Entries later) const {
    return entry.kind == EntryKind::pushed && !has_kind(later, EntryKind::pushed) &&
           (!item_.head || item_.head->commit != entry.name);
  }

  [[nodiscard]] std::optional<ForgeEvent> event_for(const Entry& entry, const LabelNames& before,
                                                    Entries later) const {
    using enum EntryKind;
    const bool is_pull = item_.subject.kind == SubjectKind::pull_request;
    auto event = about_item({.type = is_pull ? EventType::pull_request : EventType::issue,
                             .actor = entry.actor,
                             .comment = entry.comment,
                             .review = entry.review,
                             .identity = "polled " + entry.id,
                             .at = entry.at,
                             .is_closed = is_closed_},
                            item_);
    event.labels = labels_;
    event.is_draft = item_.is_draft || has_kind(later, made_ready);
    switch (entry.kind) {
      case opened: return as_opening(std::move(event), entry, later);
      case labelled:
      case unlabelled:
        event.type = is_pull ? event.type : EventType::label;
        event.change = is_pull ? SubjectChange::relabelled : SubjectChange::other;
        event.labels_before = before;
        return event;
      case assigned:
        event.change = SubjectChange::assigned;
        event.assignees = {entry.name};
        return is_pull ? std::nullopt : std::optional(event);
      case reopened:
        event.change = SubjectChange::reopened;
        return is_pull ? std::optional(event) : std::nullopt;
      case pushed:
        event.change = SubjectChange::pushed;
        event.head = item_.head.value_or(PullHead{});
        event.head->commit = entry.name;
        return event;
      case closed: event.change = SubjectChange::closed; return event;
      case made_ready: event.change = SubjectChange::made_ready; return event;
      case reviewed: event.change = SubjectChange::reviewed; return event;
      case commented: event.type = EventType::comment; return event;
      case other:
      case unassigned:
      case edited: break;
    }
    return std::nullopt;
  }

  // Most forges list the labels that an item was opened with as changes after the opening.
  static ForgeEvent as_opening(ForgeEvent event, const Entry& opening, Entries later) {
    event.change = SubjectChange::opened;
    if (event.type == EventType::issue && !event.labels.empty()) {
      event.type = EventType::label;
      event.labels_before.emplace();
      return event;
    }
    for (const auto& entry : later) {
      if (have_one_actor(entry, opening) && entry.at <= opening.at + 2 * one_tick) {
        apply_labels(event.labels, {&entry, 1});
      }
    }
    return event;
  }

  [[nodiscard]] std::optional<std::string> why_undone(const Entry& entry, Entries later) const {
    using enum EntryKind;
    if (!is_closed_ &&
        (closed_after(later) || (entry.kind == reopened && has_kind(later, closed)))) {
      return "it has been closed since";
    }
    if (entry.kind == pushed && has_kind(later, pushed)) {
      return "another push has followed";
    }
    if (entry.kind == made_ready && (item_.is_draft || has_kind(later, made_ready))) {
      return "it has been made a draft since";
    }
    const auto ends_it = [&](const Entry& next) {
      return (next.kind == unassigned || next.kind == assigned) && next.name == entry.name;
    };
    if (entry.kind == assigned && std::ranges::any_of(later, ends_it)) {
      return entry.name + " has been unassigned since";
    }
    return std::nullopt;
  }

  // A label that was taken off and put back has a later event, which fires in this one's place.
  [[nodiscard]] LabelNames standing_labels(const LabelNames& labels, Entries later) const {
    auto standing = last_labels_;
    for (const auto& entry : later) {
      if (entry.kind == EntryKind::unlabelled && std::ranges::count(labels, entry.name) > 0) {
        std::erase(standing, entry.name);
      }
    }
    return standing;
  }

  // Only a fork's head can be moved without write access. An edit in the event's own second counts
  // as later, since a forge may list edits apart from the rest.
  [[nodiscard]] std::vector<LaterEdit> edits_after(const Entry& event, Entries later) const {
    std::vector<LaterEdit> edits;
    const bool is_fork = item_.head && item_.head->from_fork;
    std::string head;
    for (const auto& entry : entries_) {
      const bool is_push = entry.kind == EntryKind::pushed;
      head = is_push || entry.kind == EntryKind::opened ? entry.name : head;
      const bool is_edit = entry.kind == EntryKind::edited && !(entry.actor && entry.actor->is_bot);
      if (&entry != &event && entry.at >= event.at && (is_edit || (is_push && is_fork))) {
        edits.push_back({entry.actor ? std::vector{*entry.actor} : std::vector<Person>(), is_push,
                         !entry.actor});
      }
    }
    if (is_fork && !head.empty() && head != item_.head->commit) {
      edits.push_back({.suspects = {item_.author}, .is_push = true, .is_guess = true});
    }
    if (!timeline_.tells_edits && !item_.author.is_bot) {
      guess_edits(event, later, edits);
    }
    return edits;
  }

  // Without write access only the author can edit. That moves the item's time, unless something
  // else moves it further, which the author could have anyone do.
  void guess_edits(const Entry& event, Entries later, std::vector<LaterEdit>& edits) const {
    std::set<std::string> suspected;
    for (const auto& entry : later) {
      // The edit itself can set a bot to work.
      const auto& actor = entry.actor && !entry.actor->is_bot ? *entry.actor : item_.author;
      if (suspected.insert(actor.id).second) {
        edits.push_back({.suspects = {item_.author, actor}, .is_guess = true});
      }
    }
    const auto explained = (later.empty() ? event : later.back()).at + one_tick;
    if (forges::parse_time(item_.updated_at) > explained) {
      edits.push_back({.suspects = {item_.author}, .is_guess = true});
    }
  }

  const forges::Timeline& timeline_;
  PollCursor& cursor_;
  const Item& item_ = timeline_.item;
  Entries entries_ = timeline_.entries;
  // These two are as they were at the entry that the replay has reached.
  LabelNames labels_ = item_.labels;
  bool is_closed_ = item_.fate != PullFate::open;
  LabelNames last_labels_;
};

}  // namespace

std::vector<ForgeEvent> new_events_in(forges::Timeline timeline, PollCursor& cursor) {
  std::ranges::stable_sort(timeline.entries, {}, [](const Entry& entry) {
    return std::pair(entry.kind != EntryKind::opened, entry.at);
  });
  return Replay(timeline, cursor).new_events();
}

std::string item_key(const Subject& subject) {
  return fmt::format("{}{}", subject.kind == SubjectKind::issue ? '#' : '!', subject.number);
}

}  // namespace troupe
