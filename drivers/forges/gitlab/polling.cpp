#include "drivers/forges/gitlab/polling.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "drivers/forges/gitlab/discussions.hpp"
#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/items.hpp"
#include "drivers/forges/gitlab/paths.hpp"
#include "drivers/forges/gitlab/system_notes.hpp"

namespace troupe::forges::gitlab {
namespace {

using Deed = TimelineEntry::Kind;

Instant read_instant(const Field& time) {
  const auto instant = parse_time(time.text());
  if (!instant) {
    time.reject("a time");
  }
  return instant.value_or(Instant());
}

// A new merge request has no head until GitLab has made its diff, and a later poll lists it.
std::optional<Update> read_listed(SubjectKind kind, const Field& fields) {
  if (fields["confidential"].flag() || (kind == SubjectKind::pull_request && !fields["sha"])) {
    return std::nullopt;
  }
  const auto reference = fields["references"]["full"].text();
  const RepositoryRef project{reference.substr(0, reference.find_last_of("#!")),
                              fields["project_id"].id()};
  auto item = read_item(project, kind, fields);
  auto version =
      fmt::format("{} {} {} {}", fields["user_notes_count"].number(), fields["sha"].text_or_empty(),
                  name_of(item.fate), fmt::join(item.labels, ","));
  return Update{item.subject, read_instant(fields["updated_at"]), std::move(version),
                std::move(item)};
}

// The newest come first, so an item that changes between two pages pushes no other out of sight.
ForgeResult<std::vector<Update>> updates_of(const Rest& rest, const RepositoryRef& project,
                                            SubjectKind kind, Instant since) {
  const auto path =
      fmt::format("{}?state=all&updated_after={}&order_by=updated_at&sort=desc&per_page=100{}",
                  path_of(project, kind), url_encoded(format_instant(since)),
                  kind == SubjectKind::issue ? "&confidential=false" : "");
  return rest.first_of<Update>(path, max_updates,
                               [&](const Field& fields) { return read_listed(kind, fields); });
}

// A project may have its issues or its merge requests switched off.
bool is_switched_off(const ForgeResult<std::vector<Update>>& listed) {
  return !listed && listed.error().message.ends_with("403 Forbidden");
}

// A deleted user leaves none.
TimelineEntry entry_of(std::string_view list, const Field& fields, std::string_view actor) {
  return {.id = fmt::format("{} {}", list, fields["id"].id()),
          .at = read_instant(fields["created_at"]),
          .actor = fields[actor] ? std::optional(read_person(fields[actor])) : std::nullopt};
}

// Like a stream, this class keeps its first error, and asks nothing more after it.
class TimelineReader {
 public:
  TimelineReader(const Rest& rest, const Item& item) : rest_(rest), item_(item) {
    entries_.push_back({Deed::opened, "opened", parse_time(item.created_at).value_or(Instant()),
                        item.author.id.empty() ? std::nullopt : std::optional(item.author)});
  }

  ForgeResult<Timeline> read(KnownBots& bots) && {
    read_list("/resource_label_events?", &TimelineReader::add_label_event);
    read_list("/resource_state_events?", &TimelineReader::add_state_event);
    if (item_.head) {
      read_list("/versions?", &TimelineReader::add_version);
    }
    read_list("/notes?order_by=created_at&sort=asc&", &TimelineReader::add_note);
    if (outcome_ && is_confidential_) {
      return forge_error(ForgeError::Kind::absent, "the issue has just been made confidential");
    }
    return outcome_.and_then([&] { return add_pushes(); })
        .and_then([&] { return mark_bots(bots); })
        .map([&] { return Timeline{item_, std::move(entries_)}; });
  }

 private:
  struct PushNote {
    std::string old_head;
    Person author;
  };

  void read_list(const char* path, void (TimelineReader::*add)(const Field&)) {
    outcome_ = outcome_.and_then([&] {
      return rest_.each_page(
          path_of(item_.subject) + path + "per_page=100", [&](const Field& page) {
            std::ranges::for_each(page.list(), [&](const Field& fields) { (this->*add)(fields); });
            return true;
          });
    });
  }

  // The event of a label that has been deleted since has no label.
  void add_label_event(const Field& event) {
    if (event["label"]) {
      auto& entry = entries_.emplace_back(entry_of("label", event, "user"));
      entry.kind = event["action"].text() == "add" ? Deed::labelled : Deed::unlabelled;
      entry.name = event["label"]["name"].text();
    }
  }

  void add_state_event(const Field& event) {
    const auto state = event["state"].text();
    if (state == "closed" || state == "merged" || state == "reopened") {
      entries_.emplace_back(entry_of("state", event, "user")).kind =
          state == "reopened" ? Deed::reopened : Deed::closed;
    }
  }

  // A version of the diff has GitLab's own time, whereas a commit has the one that its author
  // chose.
  void add_version(const Field& version) {
    if (version["head_commit_sha"]) {
      const auto id = version["id"].number();
      versions_[id] = {.kind = Deed::pushed,
                       .id = fmt::format("version {}", id),
                       .at = read_instant(version["created_at"]),
                       .name = version["head_commit_sha"].text()};
    }
  }

  void add_note(const Field& note) {
    auto entry = entry_of("note", note, "author");
    if (is_shown(note)) {
      entry.kind = Deed::commented;
      entry.comment = read_comment(note);
      if (note["type"].text_or_empty() == "DiffNote") {
        entry.review = {.state = "commented"};
      }
      entries_.push_back(std::move(entry));
    } else if (note["system"].flag()) {
      add_system_note(note["body"].text_or_empty(), entry);
    }
  }

  void add_system_note(const std::string& text, const TimelineEntry& note) {
    is_confidential_ = confidentiality_in(text).value_or(is_confidential_);
    if (const auto link = push_link_in(text); link && note.actor) {
      push_notes_["version " + link->version].push_back({link->old_head, *note.actor});
    }
    std::ranges::move(deeds_in_note(text, note), std::back_inserter(entries_));
  }

  // Pushes in quick succession may share a version, which then has no single pusher.
  std::optional<Person> noted_pusher(const TimelineEntry& push, const std::string& old_head) {
    const auto& notes = push_notes_[push.id];
    const auto is_by_the_first = [&](const PushNote& note) {
      return note.author.id == notes.front().author.id;
    };
    return std::ranges::count(notes, old_head, &PushNote::old_head) > 0 &&
                   std::ranges::all_of(notes, is_by_the_first)
               ? std::optional(notes.front().author)
               : std::nullopt;
  }

  // A change of the target branch makes a version too, with the same head.
  ForgeResult<void> add_pushes() {
    std::string head;
    for (auto& [id, version] : versions_) {
      const auto old_head = std::exchange(head, version.name);
      if (old_head.empty()) {
        entries_.front().name = head;
      } else if (head != old_head) {
        version.actor = noted_pusher(version, old_head);
        entries_.push_back(version);
      }
    }
    // The note comes a moment after the version, and never for a push that adds no commit.
    auto& last = entries_.back();
    if (last.kind != Deed::pushed || !push_notes_[last.id].empty() || !item_.head ||
        last.name != item_.head->commit) {
      return {};
    }
    return find_pusher(rest_, item_).map([&](const auto& pusher) { last.actor = pusher; });
  }

  // `complete` asks about the author of a comment. Anyone can own a bot on GitLab, so an editor is
  // judged by its role alone.
  ForgeResult<void> mark_bots(KnownBots& bots) {
    for (auto& entry : entries_) {
      if (!entry.actor || entry.comment) {
        continue;
      }
      const auto is_bot =
          entry.kind == Deed::edited ? ForgeResult<bool>(false) : bots.is_bot(rest_, *entry.actor);
      if (!is_bot) {
        return failure_of(is_bot);
      }
      entry.actor->is_bot = *is_bot;
    }
    return {};
  }

  const Rest& rest_;
  const Item& item_;
  ForgeResult<void> outcome_;
  std::vector<TimelineEntry> entries_;
  std::map<std::int64_t, TimelineEntry> versions_;
  std::map<std::string, std::vector<PushNote>> push_notes_;  // The keys are the ids of entries.
  bool is_confidential_ = false;
};

std::string_view action_of(const ForgeEvent& event) {
  switch (event.change) {
    case SubjectChange::opened: return "open";
    case SubjectChange::reopened: return "reopen";
    case SubjectChange::closed: return "close";
    case SubjectChange::made_ready: return "ready_for_review";
    default: break;
  }
  if (event.comment) {
    return "create";
  }
  return event.has_subject() ? "update" : "";
}

std::string_view object_kind_of(const ForgeEvent& event) {
  if (!event.has_subject()) {
    return event.type == EventType::ci ? "pipeline" : "push";
  }
  if (event.comment) {
    return "note";
  }
  return event.subject.kind == SubjectKind::issue ? "issue" : "merge_request";
}

}  // namespace

ForgeResult<std::vector<Update>> list_updates(const Rest& rest, const RepositoryRef& project,
                                              Instant since) {
  auto issues = updates_of(rest, project, SubjectKind::issue, since);
  if (!issues && !is_switched_off(issues)) {
    return issues;
  }
  auto requests = updates_of(rest, project, SubjectKind::pull_request, since);
  if (issues && requests) {
    std::ranges::move(*issues, std::back_inserter(*requests));
  }
  return is_switched_off(requests) ? std::move(issues) : std::move(requests);
}

ForgeResult<Timeline> read_timeline(const Rest& rest, const Update& update, KnownBots& bots) {
  return TimelineReader(rest, update.item.value()).read(bots);
}

// A poll cannot tell which approval was the last one that was needed, so each is `approved`.
ForgeEvent as_delivered(ForgeEvent polled) {
  polled.event = object_kind_of(polled);
  polled.action = action_of(polled);
  if (const auto review = polled.review) {
    polled = as_review(std::move(polled), *review);
    polled.action = review->state == "approved" ? "approved" : polled.action;
  }
  return polled;
}

}  // namespace troupe::forges::gitlab
