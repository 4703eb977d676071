#include "drivers/forges/forgejo/polling.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "drivers/forges/forgejo/events.hpp"
#include "drivers/forges/forgejo/items.hpp"
#include "drivers/forges/forgejo/reviews.hpp"
#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"

namespace troupe::forges::forgejo {
namespace {

using Deed = TimelineEntry::Kind;

// The list shows a pull request as an issue, without its head.
Update read_update(const Field& issue) {
  const Subject subject{github::read_repository(issue["repository"]),
                        issue["pull_request"] ? SubjectKind::pull_request : SubjectKind::issue,
                        issue["number"].number()};
  auto item = github::read_item(subject, issue);
  auto version = fmt::format("{} {} {}", issue["comments"].number(), name_of(item.fate),
                             fmt::join(item.labels, ","));
  return {subject, github::read_time(issue["updated_at"]), std::move(version), std::move(item)};
}

// The list of commits ends with the new head, also after a forced push.
std::string pushed_commit(const Field& entry) {
  const auto commits = Field::parse(entry["body"].text_or_empty())["commit_ids"].items();
  return commits.empty() ? "" : commits.back().text_or_empty();
}

TimelineEntry read_entry(const Field& listed) {
  static const std::map<std::string_view, Deed> deeds{
      {"comment", Deed::commented}, {"close", Deed::closed},     {"merge_pull", Deed::closed},
      {"reopen", Deed::reopened},   {"pull_push", Deed::pushed}, {"change_title", Deed::edited},
      {"review", Deed::reviewed}};
  const auto type = listed["type"].text();
  TimelineEntry entry{.kind = deeds.contains(type) ? deeds.at(type) : Deed::other,
                      .id = listed["id"].id(),
                      .at = github::read_time(listed["created_at"]),
                      .actor = github::read_person(listed["user"])};
  if (type == "label" && listed["label"]) {
    entry.kind = listed["body"].text_or_empty() == "1" ? Deed::labelled : Deed::unlabelled;
    entry.name = listed["label"]["name"].text();
  } else if (type == "assignees" && listed["assignee"]) {
    entry.kind = listed["removed_assignee"].flag() ? Deed::unassigned : Deed::assigned;
    entry.name = listed["assignee"]["login"].text_or_empty();
  } else if (entry.kind == Deed::commented) {
    entry.comment = github::read_comment(listed);
  } else if (entry.kind == Deed::pushed) {
    entry.name = pushed_commit(listed);
  } else if (entry.kind == Deed::reviewed) {
    entry.review = {.id = listed["review_id"].id()};
  }
  return entry;
}

class TimelineReader {
 public:
  TimelineReader(Item item, Instant opened_at) : timeline_{std::move(item), {}, false} {
    const auto& author = timeline_.item.author;
    timeline_.entries.push_back({Deed::opened, "opened", opened_at,
                                 author.id.empty() ? std::nullopt : std::optional(author)});
  }

  void add(const Field& listed) {
    auto& entries = timeline_.entries;
    auto entry = read_entry(listed);
    if (entry.kind == Deed::pushed && !is_new_head(entry)) {
      return;
    }
    entries.push_back(entry);
    if (entry.kind == Deed::edited && timeline_.item.head &&
        is_draft_title(listed["old_title"].text_or_empty()) &&
        !is_draft_title(listed["new_title"].text_or_empty())) {
      entries.push_back({Deed::made_ready, entry.id + " ready", entry.at, entry.actor});
    }
    // An edit of a comment moves the item's time too.
    if (const auto edited_at = github::read_time(listed["updated_at"]); edited_at > entry.at) {
      entries.push_back({Deed::other, entry.id + " edited", edited_at, entry.actor});
    }
  }

  // The timeline has the time at which a review was submitted, and the list of reviews the rest.
  ForgeResult<Timeline> with_reviews(const Rest& rest) && {
    auto& entries = timeline_.entries;
    if (std::ranges::count(entries, Deed::reviewed, &TimelineEntry::kind) == 0) {
      return std::move(timeline_);
    }
    return list_reviews(rest, timeline_.item.subject).map([&](const std::vector<Review>& reviews) {
      for (auto& entry : entries) {
        if (entry.review) {
          const auto review = std::ranges::find(reviews, entry.review->id, &Review::id);
          entry.review = review == reviews.end() ? std::nullopt : std::optional(*review);
          entry.kind = entry.review ? Deed::reviewed : Deed::other;
        }
      }
      return std::move(timeline_);
    });
  }

 private:
  // A pull request's first commits are listed as a push, and again if the forge had not yet worked
  // off the branch's push when it was opened.
  bool is_new_head(const TimelineEntry& push) {
    auto& opening = timeline_.entries.front();
    if (head_.empty() && push.at <= opening.at + std::chrono::minutes(1)) {
      opening.name = head_ = push.name;
    }
    return !push.name.empty() && std::exchange(head_, push.name) != push.name;
  }

  Timeline timeline_;
  std::string head_;
};

}  // namespace

ForgeResult<std::vector<Update>> list_updates(const Rest& rest, const RepositoryRef& repository,
                                              Instant since) {
  const auto path = fmt::format("{}/issues?state=all&limit=50&since={}",
                                github::path_of(repository), url_encoded(format_instant(since)));
  return rest.first_of<Update>(path, max_updates, read_update);
}

ForgeResult<Timeline> read_timeline(const Rest& rest, const Update& update) {
  const auto& subject = update.subject;
  auto item = subject.kind == SubjectKind::issue
                  ? ForgeResult<Item>(update.item.value())
                  : rest.get(github::pull_path(subject.repository, subject.number),
                             std::bind_front(github::read_item, subject));
  return item.and_then([&](const Item& read) {
    TimelineReader reader(read, parse_time(read.created_at).value_or(Instant()));
    return each_timeline_entry(rest, subject, std::bind_front(&TimelineReader::add, &reader))
        .and_then([&] { return std::move(reader).with_reviews(rest); });
  });
}

ForgeEvent as_delivered(ForgeEvent polled) {
  auto event = github::with_webhook_names(std::move(polled));
  if (event.action == "labeled") {
    event.action = "label_updated";
  } else if (event.action == "synchronize") {
    event.action = "synchronized";
  }
  return event;
}

}  // namespace troupe::forges::forgejo
