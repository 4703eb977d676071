#include "drivers/forges/github/polling.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/github/pushes.hpp"
#include "drivers/forges/github/text_edits.hpp"
#include "drivers/forges/github/transfers.hpp"

namespace troupe::forges::github {
namespace {

using namespace std::chrono_literals;
using Deed = TimelineEntry::Kind;

// Tells whether the forge's clock is near that time. Only a poll knows the clock.
bool is_within(Duration span, Instant time) {
  const auto* const meter = PollMeter::of_this_thread();
  const auto offset = meter == nullptr ? std::nullopt : meter->clock_offset();
  return offset && std::chrono::abs(wall_time() + *offset - time) < span;
}

// The list does not show a review or a push that falls into the second of the item's last update.
// So an item that has just changed gets a version that the next poll will not see again.
std::string mark_if_fresh(Instant updated_at) {
  return is_within(3s, updated_at) ? format_instant(wall_time()) : "";
}

// The list shows a pull request as an issue, without its head.
Update read_update(const Field& issue) {
  const Subject subject{repository_of(issue),
                        issue["pull_request"] ? SubjectKind::pull_request : SubjectKind::issue,
                        issue["number"].number()};
  auto item = read_item(subject, issue);
  const auto at = read_time(issue["updated_at"]);
  auto version = fmt::format("{} {} {} {}", issue["comments"].number(), name_of(item.fate),
                             fmt::join(item.labels, ","), mark_if_fresh(at));
  return {subject, at, std::move(version), std::move(item)};
}

// A merge is listed as `closed` too. Commits are left out, since their authors choose their times.
std::optional<TimelineEntry> read_entry(const Field& listed) {
  static const std::map<std::string_view, Deed> deeds{
      {"labeled", Deed::labelled},   {"unlabeled", Deed::unlabelled},
      {"assigned", Deed::assigned},  {"unassigned", Deed::unassigned},
      {"closed", Deed::closed},      {"reopened", Deed::reopened},
      {"renamed", Deed::edited},     {"ready_for_review", Deed::made_ready},
      {"commented", Deed::commented}};
  const auto deed = deeds.find(listed["event"].text_or_empty());
  if (deed == deeds.end()) {
    return std::nullopt;
  }
  TimelineEntry entry{
      .kind = deed->second,
      .id = fmt::format("{} {}", deed->first, listed["id"].id()),
      .at = read_time(listed["created_at"]),
      .actor = read_person(listed["actor"]),
      .name = (listed["label"] ? listed["label"]["name"] : listed["assignee"]["login"])
                  .text_or_empty()};
  if (entry.kind == Deed::commented) {
    entry.comment = read_comment(listed);
    entry.actor = read_person(listed["user"]);
  }
  return entry;
}

std::optional<Person> if_known(const Person& person) {
  return person.id.empty() ? std::nullopt : std::optional(person);
}

Timeline opened_timeline(Item item) {
  const TimelineEntry opening{Deed::opened, "opened",
                              parse_time(item.created_at).value_or(Instant()),
                              if_known(item.author)};
  return {std::move(item), {opening}};
}

ForgeResult<void> add_listed_entries(const Rest& rest, Timeline& timeline) {
  return rest.each_page(path_of(timeline.item.subject) + "/timeline?per_page=100",
                        [&](const Field& page) {
                          for (const auto& listed : page.list()) {
                            if (auto entry = read_entry(listed)) {
                              timeline.entries.push_back(std::move(*entry));
                            }
                          }
                          return true;
                        });
}

// Unlike the timeline, this list has the review that a lone reply makes.
ForgeResult<void> add_reviews(const Rest& rest, Timeline& timeline) {
  const auto& pull = timeline.item.subject;
  const auto reviews =
      submitted_reviews(rest, pull_path(pull.repository, pull.number) + "/reviews?per_page=100");
  if (!reviews) {
    return failure_of(reviews);
  }
  for (const auto& review : *reviews) {
    timeline.entries.push_back({.kind = Deed::reviewed,
                                .id = "review " + review.id,
                                .at = parse_time(review.submitted_at).value_or(Instant()),
                                .actor = if_known(review.author),
                                .review = review});
  }
  return {};
}

ForgeResult<Timeline> begin_pull_timeline(const Rest& rest, const Subject& pull) {
  PushSource source;
  auto timeline = rest.get(pull_path(pull.repository, pull.number), [&](const Field& found) {
    source = read_push_source(found);
    return opened_timeline(read_item(pull, found));
  });
  return timeline.and_then([&](Timeline& begun) {
    return add_pushes(rest, source, begun)
        .and_then([&] { return add_reviews(rest, begun); })
        .map([&] { return std::move(begun); });
  });
}

// A new item may show labels that its timeline lacks yet. They would fire with the opening, and
// again once they are listed.
ForgeResult<void> await_first_labels(const Timeline& timeline) {
  const auto is_listed = [&](const std::string& label) {
    return std::ranges::any_of(timeline.entries, [&](const TimelineEntry& entry) {
      return entry.kind == Deed::labelled && entry.name == label;
    });
  };
  if (is_within(longest_lag, timeline.entries.front().at) &&
      !std::ranges::all_of(timeline.item.labels, is_listed)) {
    return too_early("GitHub does not list the labels of a new item yet");
  }
  return {};
}

// GitHub documents its times without a fraction.
std::string in_whole_seconds(Instant time) {
  const auto text = format_instant(time);
  return text.substr(0, text.find('.')) + 'Z';
}

}  // namespace

// With the newest first, an item that changes while the pages are read makes no other skip a page.
// GitHub's documentation leaves open whether `since` includes its own second.
ForgeResult<std::vector<Update>> list_updates(const Rest& rest, const RepositoryRef& repository,
                                              Instant since) {
  const auto path =
      fmt::format("{}/issues?state=all&sort=updated&direction=desc&per_page=100&since={}",
                  path_of(repository), url_encoded(in_whole_seconds(since - 1s)));
  return rest.first_of<Update>(path, max_updates, read_update);
}

ForgeResult<Timeline> read_timeline(const Rest& rest, const Update& update) {
  auto timeline = update.subject.kind == SubjectKind::issue
                      ? ForgeResult<Timeline>(opened_timeline(update.item.value()))
                      : begin_pull_timeline(rest, update.subject);
  return timeline.and_then([&](Timeline& begun) {
    return add_listed_entries(rest, begun)
        .and_then([&] { return await_first_labels(begun); })
        .and_then([&] { return add_text_edits(rest, begun); })
        .map([&] { return std::move(begun); });
  });
}

}  // namespace troupe::forges::github
