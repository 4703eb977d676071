#include "drivers/forges/azure/pull_tracker.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/iterations.hpp"
#include "drivers/forges/azure/polling.hpp"
#include "drivers/forges/azure/pulls.hpp"

namespace troupe::forges::azure {
namespace {

using Moment = PullTracker::Moment;
using TrackedPull = PullTracker::Pull;

// This many of the newest open pull requests are tracked, and as many closed ones.
constexpr std::size_t max_tracked_pulls = 500;
constexpr auto tracked_after_closing = std::chrono::days(1);

constexpr Duration open_pull_is_quiet = std::chrono::days(1);
constexpr Duration closed_pull_is_quiet = std::chrono::hours(1);
constexpr auto longest_rest = std::chrono::minutes(5);

struct ListedPull {
  Subject subject;
  Instant at;
  bool is_open = true;
  std::string head;
  std::string looks;  // A push, a vote, a publication and a change of status each change this.
};

using ListedPulls = std::map<std::int64_t, ListedPull>;

Instant time_in(const Field& field) {
  return parse_time(field.text_or_empty()).value_or(Instant());
}

ListedPull read_listed_pull(const Project& project, const Field& pull) {
  ListedPull listed{{read_repository(project, pull["repository"]), SubjectKind::pull_request,
                     pull["pullRequestId"].number()},
                    std::max(time_in(pull["creationDate"]), time_in(pull["closedDate"])),
                    read_fate(pull) == PullFate::open,
                    read_head(pull).commit};
  listed.looks = fmt::format("{} {} {}", listed.head, listed.is_open, pull["isDraft"].flag());
  for (const auto& reviewer : pull["reviewers"].items()) {
    listed.looks += fmt::format(" {}", reviewer["vote"] ? reviewer["vote"].number() : 0);
  }
  return listed;
}

ForgeResult<ListedPulls> list_tracked_pulls(const Project& project, Instant since) {
  ListedPulls pulls;
  const auto collect = [&](const Field& pull) {
    pulls[pull["pullRequestId"].number()] = read_listed_pull(project, pull);
  };
  const auto closed =
      "searchCriteria.status=all&searchCriteria.queryTimeRangeType=closed&searchCriteria.minTime=" +
      url_encoded(format_instant(since - tracked_after_closing));
  return each_pull(project, "searchCriteria.status=active", max_tracked_pulls, collect)
      .and_then([&](Done) { return each_pull(project, closed, max_tracked_pulls, collect); })
      .map([&](Done) { return std::move(pulls); });
}

void note_threads(TrackedPull& pull, const Field& answer) {
  const auto threads = answer["value"].items();
  std::size_t comments = 0;
  for (const auto& thread : threads) {
    pull.update.at = std::max(pull.update.at, time_in(thread["publishedDate"]));
    for (const auto& comment : thread["comments"].items()) {
      pull.update.at = std::max(pull.update.at, time_in(comment["publishedDate"]));
      ++comments;
    }
  }
  pull.threads = fmt::format("{} {}", threads.size(), comments);
}

// The iterations cost a call of their own, so they are read only at a sign of a push.
ForgeResult<TrackedPull> read_again(const Project& project, const ListedPull& listed,
                                    const TrackedPull& before) {
  auto pull = before;
  pull.update = {listed.subject, std::max(listed.at, before.update.at)};
  pull.listed = listed.looks;
  pull.read_at = Moment::clock::now();
  return visit_threads(project, listed.subject, [&](const Field& all) { note_threads(pull, all); })
      .and_then([&](Done) -> ForgeResult<std::vector<Iteration>> {
        if (pull.threads == before.threads && pull.last_push == listed.head) {
          return {};
        }
        return list_iterations(project, listed.subject);
      })
      .map([&](const std::vector<Iteration>& iterations) {
        for (const auto& iteration : iterations) {
          pull.update.at = std::max(pull.update.at, iteration.time.value_or(Instant()));
          pull.last_push = iteration.commit;
        }
        pull.update.version = fmt::format("{} {} {}", pull.listed, pull.threads, pull.last_push);
        pull.found_at = pull.update.at == before.update.at ? pull.found_at : Moment::clock::now();
        return std::move(pull);
      });
}

bool may_rest(const TrackedPull& pull, const ListedPull& listed) {
  return pull.listed == listed.looks && Moment::clock::now() < pull.read_at + longest_rest &&
         wall_time() >
             pull.update.at + (listed.is_open ? open_pull_is_quiet : closed_pull_is_quiet);
}

// One that was deleted since it was listed has no updates.
template <class IsDue>
ForgeResult<Done> read_due_pulls(const Project& project, const ListedPulls& listed,
                                 PullTracker::Pulls& pulls, IsDue is_due) {
  for (const auto& [number, now] : listed) {
    auto& pull = pulls[number];
    auto read = is_due(pull, now) ? read_again(project, now, pull) : pull;
    if (read) {
      pull = std::move(*read);
    } else if (read.error().kind != ForgeError::Kind::absent) {
      return failure_of(read);
    }
  }
  return Done{};
}

ForgeResult<Done> refresh(const Project& project, const ListedPulls& listed, Instant since,
                          PullTracker::Pulls& pulls) {
  const auto began_at = Moment::clock::now();
  std::erase_if(pulls, [&](const auto& pull) { return !listed.contains(pull.first); });
  return read_due_pulls(project, listed, pulls, std::not_fn(may_rest)).and_then([&](Done) {
    Moment settled_at;
    for (const auto& [number, pull] : pulls) {
      if (pull.update.at >= since) {
        settled_at = std::max<Moment>(settled_at, pull.found_at + listing_lag);
      }
    }
    return read_due_pulls(project, listed, pulls, [&](const auto& pull, const auto& /*listed*/) {
      return pull.read_at < std::min(began_at, settled_at);
    });
  });
}

}  // namespace

// What was read before a failure is kept, so that a poll which the rate limit cuts short goes on.
ForgeResult<std::vector<Update>> PullTracker::updates(const Project& project, Instant since) {
  return list_tracked_pulls(project, since).and_then([&](const ListedPulls& listed) {
    const auto exchange = [&](Pulls pulls) {
      const std::scoped_lock lock(mutex_);
      return std::exchange(repositories_[project.repository_url()], std::move(pulls));
    };
    auto pulls = exchange({});
    auto updated = refresh(project, listed, since, pulls).map([&](Done) {
      std::vector<Update> found;
      for (const auto& [number, pull] : pulls) {
        if (pull.update.at >= since && !pull.listed.empty()) {
          found.push_back(pull.update);
        }
      }
      return found;
    });
    exchange(std::move(pulls));
    return updated;
  });
}

}  // namespace troupe::forges::azure
