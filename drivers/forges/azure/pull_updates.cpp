#include "drivers/forges/azure/pull_updates.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/deeds.hpp"
#include "drivers/forges/azure/iterations.hpp"

namespace troupe::forges::azure {
namespace {

using namespace std::chrono_literals;

// An update that comes later than this after a deed is about something else.
constexpr Duration max_webhook_delay = 10min;

// A deed that the webhook's message names may take this long to be listed.
constexpr Duration max_listing_delay = 1min;

// The payload's commit may be that of the push before.
std::optional<Deed> last_push(const std::vector<Iteration>& iterations, const std::string& commit,
                              std::optional<Instant> updated) {
  const auto latest = std::find_if(iterations.rbegin(), iterations.rend(), [&](const auto& one) {
    return one.commit == commit || (one.time && updated && *one.time <= *updated);
  });
  if (latest == iterations.rend() || latest->id == 1 || latest->is_retarget) {
    return std::nullopt;
  }
  return Deed{.change = SubjectChange::pushed,
              .action = "updated",
              .identity = fmt::format("{} {}", latest->commit, latest->id),
              .time = latest->time,
              .actor = latest->pusher,
              .commit = latest->commit};
}

// The message begins with a name that its owner has chosen, and its wording is not documented. So
// it only picks among deeds that are on record.
std::optional<SubjectChange> change_named_in(std::string_view message) {
  constexpr auto verbs = std::to_array<std::pair<std::string_view, SubjectChange>>(
      {{" updated the source branch ", SubjectChange::pushed},
       {" published ", SubjectChange::made_ready},
       {" reactivated ", SubjectChange::reopened},
       {" approved ", SubjectChange::reviewed},
       {" rejected ", SubjectChange::reviewed},
       {" waiting for ", SubjectChange::reviewed}});
  for (const auto& [verb, change] : verbs) {
    if (message.find(verb) != std::string_view::npos) {
      return change;
    }
  }
  return std::nullopt;
}

// A Notice is what the webhook tells.
struct Notice {
  std::optional<Instant> time;
  std::string message;
  std::optional<SubjectChange> change;
};

// A webhook is dated some seconds after its deed, so the nearest deed may be a later one. Any other
// update that soon follows a deed gets that deed's identity, and is a duplicate. A closing shows in
// the payload itself.
std::optional<Deed> likeliest_deed(std::vector<Deed> deeds, const Notice& update) {
  const auto age = [&](const Deed& deed) {
    return deed.time && update.time ? *update.time - *deed.time : Duration();
  };
  std::erase_if(deeds, [&](const Deed& deed) {
    const bool may_be_later = deed.change == update.change || deed.change == SubjectChange::pushed;
    return deed.change == SubjectChange::closed ||
           std::chrono::abs(age(deed)) > max_webhook_delay || (age(deed) < 0s && !may_be_later);
  });
  const auto best = std::ranges::max_element(deeds, {}, [&](const Deed& deed) {
    return std::tuple(deed.change == update.change,
                      deed.change == update.change && update.message.starts_with(deed.display_name),
                      -std::chrono::abs(age(deed)));
  });
  return best == deeds.end() ? std::nullopt : std::optional(*best);
}

ForgeEvent as_deed(ForgeEvent event, Deed deed) {
  event.change = deed.change;
  event.action = std::move(deed.action);
  event.identity = std::move(deed.identity);
  event.actor = std::move(deed.actor);
  event.review = std::move(deed.vote);
  event.at = deed.time ? deed.time : event.at;
  if (!deed.commit.empty()) {
    event.head.value().commit = std::move(deed.commit);
  }
  return event;
}

}  // namespace

ForgeResult<std::vector<Review>> list_votes(const Project& project, const Subject& pull) {
  return noted_deeds(project, pull).map([](const std::vector<Deed>& deeds) {
    std::vector<Review> votes;
    for (const auto& deed : deeds) {
      if (deed.vote) {
        votes.push_back(*deed.vote);
      }
    }
    return votes;
  });
}

ForgeResult<ForgeEvent> explain_update(const Project& project, ForgeEvent event) {
  const auto space = event.identity.find(' ');
  const auto message = event.identity.substr(space + 1);
  const Notice update{parse_time(event.identity.substr(0, space)), message,
                      change_named_in(message)};
  const auto iterations = list_iterations(project, event.subject);
  if (!iterations) {
    return failure_of(iterations);
  }
  // A push must still fire where the threads are too many to be read.
  const auto noted = noted_deeds(project, event.subject);
  if (!noted && noted.error().kind != ForgeError::Kind::refused) {
    return failure_of(noted);
  }
  auto deeds = noted.value_or(std::vector<Deed>());
  if (auto push = last_push(*iterations, event.head.value().commit, update.time)) {
    deeds.push_back(std::move(*push));
  }
  auto deed = likeliest_deed(std::move(deeds), update);
  const bool lacks_commit =
      update.change == SubjectChange::pushed &&
      std::ranges::count(*iterations, event.head->commit, &Iteration::commit) == 0;
  const bool is_missing = update.change && (!deed || deed->change != update.change || lacks_commit);
  if (is_missing && update.time &&
      std::chrono::abs(wall_time() - *update.time) < max_listing_delay) {
    return forge_error(ForgeError::Kind::transient, "the forge has not yet listed the update");
  }
  if (!deed) {
    return event;
  }
  return as_deed(std::move(event), std::move(*deed));
}

}  // namespace troupe::forges::azure
