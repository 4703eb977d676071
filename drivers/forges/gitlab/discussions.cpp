#include "drivers/forges/gitlab/discussions.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/paths.hpp"
#include "drivers/forges/gitlab/quick_actions.hpp"
#include "drivers/forges/remark_bursts.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::gitlab {
namespace {

// GitLab publishes the notes of a review one after the other, each well within this time.
constexpr Duration review_gap = std::chrono::seconds(5);

// Deliveries are decided in order, so someone who never stops writing must not hold them all up.
constexpr Duration longest_review_wait = std::chrono::minutes(1);

// Some versions have stored the numbers of a range as texts.
std::optional<int> line_in(const Field& position, bool is_on_old_side) {
  const auto line = position[is_on_old_side ? "old_line" : "new_line"];
  return line && !line.is_text() ? std::optional(static_cast<int>(line.number())) : std::nullopt;
}

// A remark on an image or on a whole file has no line.
RemarkPlace read_place(const Field& position) {
  const bool is_on_old_side = position["old_line"] && !position["new_line"];
  RemarkPlace place{
      .path = position[position["new_path"] ? "new_path" : "old_path"].text_or_empty(),
      .line = line_in(position, is_on_old_side).value_or(0),
      .is_on_old_side = is_on_old_side};
  if (const auto start = line_in(position["line_range"]["start"], is_on_old_side);
      start && *start < place.line) {
    place.start_line = start;
  }
  return place;
}

void read_discussion(const Field& discussion, std::vector<Comment>& comments) {
  const auto notes = discussion["notes"].items();
  std::optional<RemarkPlace> place;
  if (!notes.empty() && notes.front()["position"]) {
    place = read_place(notes.front()["position"]);
    place->thread = discussion["id"].id();
    place->is_resolved =
        notes.front()["resolved"].flag() && std::ranges::none_of(notes, [](const Field& note) {
          return note["resolvable"].flag() && !note["resolved"].flag();
        });
  }
  for (const auto& note : notes) {
    if (is_shown(note)) {
      comments.emplace_back(read_comment(note)).place = place;
    }
  }
}

// Only this list tells which notes belong together. It cannot be sorted, so it is read whole.
ForgeResult<std::vector<Comment>> read_discussions(const Rest& rest, const Subject& pull) {
  std::vector<Comment> thread;
  const auto collect = [&](const Field& page) {
    std::vector<Comment> more;
    for (const auto& discussion : page.items()) {
      read_discussion(discussion, more);
    }
    thread = merged_by_time(std::move(thread), std::move(more));
    return true;
  };
  return rest.each_page(path_of(pull) + "/discussions?per_page=100", collect).map([&] {
    return with_bursts_as_reviews(std::move(thread), review_gap);
  });
}

ForgeResult<std::vector<Comment>> read_notes(const Rest& rest, const Subject& issue,
                                             bool only_troupes) {
  std::vector<Comment> notes;
  const auto collect = [&](const Field& page) {
    for (const auto& note : page.items()) {
      if (is_shown(note) && notes.size() < max_thread &&
          (!only_troupes || note["body"].text_or_empty().starts_with(mark_start))) {
        notes.push_back(read_comment(note));
      }
    }
    return notes.size() < max_thread;
  };
  return rest
      .each_page(path_of(issue) + "/notes?order_by=created_at&sort=desc&per_page=100", collect)
      .map([&] {
        std::ranges::reverse(notes);
        return std::move(notes);
      });
}

std::string discussion_path(const Subject& pull, const Comment& remark) {
  return path_of(pull) + "/discussions/" + url_encoded(remark.place.value().thread);
}

ForgeResult<std::string> write_note(const Rest& rest, std::string method, std::string path,
                                    const std::string& text) {
  const Json body{{"body", without_quick_actions(text)}};
  return rest.ask({std::move(method), std::move(path), to_text(body)},
                  [](const Field& note) { return note["id"].id(); });
}

}  // namespace

bool is_shown(const Field& note) {
  return !note["system"].flag() && !note["internal"].flag() && !note["confidential"].flag();
}

Comment read_comment(const Field& note) {
  return {note["id"].id(), read_person(note["author"]), note["body"].text_or_empty(),
          note["created_at"].text_or_empty()};
}

ForgeResult<std::vector<Comment>> read_thread(const Rest& rest, const Subject& subject) {
  if (subject.kind == SubjectKind::pull_request) {
    return read_discussions(rest, subject);
  }
  // An issue may have turned confidential since its event.
  return rest.get(path_of(subject), [](const Field& issue) { return issue["confidential"].flag(); })
      .and_then([&](bool is_hidden) { return read_notes(rest, subject, is_hidden); });
}

// A note that is not in the thread, or whose thread cannot be read, is an event by itself.
ForgeResult<ForgeEvent> with_review(const Rest& rest, ForgeEvent event) {
  const auto thread = read_discussions(rest, event.subject);
  if (!thread && thread.error().kind == ForgeError::Kind::transient) {
    return failure_of(thread);
  }
  const auto id = event.comment.value().id;
  auto burst = thread ? burst_around(*thread, id, review_gap) : std::nullopt;
  if (!burst) {
    return event;
  }
  const auto now = wall_time();
  // A webhook writes the time in another form than the thread that a job gets with it.
  event.comment->created_at = std::ranges::find(*thread, id, &Comment::id)->created_at;
  const auto written = parse_time(event.comment->created_at);
  if (may_grow(*burst, now, review_gap) && written > now - longest_review_wait) {
    return too_early("more remarks of this review may follow");
  }
  return as_review(std::move(event), std::move(*burst));
}

ForgeResult<std::string> post_note(const Rest& rest, const Subject& subject,
                                   const std::string& text) {
  return write_note(rest, "POST", path_of(subject) + "/notes", text);
}

ForgeResult<std::string> rewrite_note(const Rest& rest, const Subject& subject,
                                      const std::string& id, const std::string& text) {
  return write_note(rest, "PUT", path_of(subject) + "/notes/" + url_encoded(id), text);
}

ForgeResult<Done> post_reply(const Rest& rest, const Subject& pull, const Comment& remark,
                             const std::string& text) {
  return write_note(rest, "POST", discussion_path(pull, remark) + "/notes", text)
      .map([](const std::string& /*id*/) { return Done{}; });
}

ForgeResult<bool> resolve_discussion(const Rest& rest, const Subject& pull, const Comment& remark) {
  return rest.tell({"PUT", discussion_path(pull, remark), to_text(Json{{"resolved", true}})})
      .map([](Done) { return true; });
}

}  // namespace troupe::forges::gitlab
