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
#include "drivers/forges/azure/iterations.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

using namespace std::chrono_literals;

// An update that comes later than this after a deed is about something else.
constexpr Duration max_webhook_delay = 10min;

// A deed that the webhook's message names may take this long to be listed.
constexpr Duration max_listing_delay = 1min;

// A Deed is something that a person has done to a pull request.
struct Deed {
  SubjectChange change = SubjectChange::other;
  std::string action;
  std::string identity;
  std::optional<Instant> time;
  std::optional<Person> actor;
  std::string display_name;
  std::string commit;
  std::optional<Review> vote;
};

std::string property_of(const Field& thread, const std::string& name) {
  const auto value = thread["properties"]["CodeReview" + name]["$value"];
  return value.is_text() ? value.text() : "";
}

// Anyone who may comment can give a thread properties. So they count only if the service itself
// wrote the thread, or the person whom they name.
std::optional<Deed> deed_in(const Field& thread, const std::string& role, Deed deed) {
  const auto named = thread["identities"][property_of(thread, role + "Identity")];
  const auto id = property_of(thread, role + "TfId");
  deed.actor = id.empty() || named ? read_person(named) : Person{id, id};
  const auto comments = thread["comments"].items();
  if (!deed.actor || comments.empty()) {
    return std::nullopt;
  }
  const auto author = comments.front()["author"];
  if (!author["isContainer"].flag() && !author["descriptor"].text_or_empty().starts_with("s2s.") &&
      author["id"].text_or_empty() != deed.actor->id) {
    return std::nullopt;
  }
  deed.identity = thread["id"].id();
  deed.time = parse_time(thread["publishedDate"].text_or_empty());
  deed.display_name = named["displayName"].text_or_empty();
  return deed;
}

// A vote is 10 or 5 for an approval, -5 or -10 against, and 0 when it is taken back.
std::optional<Deed> read_vote(const Field& thread) {
  const auto vote = reading::parse_number<int>(property_of(thread, "VoteResult")).value_or(0);
  auto deed = deed_in(thread, "VotedBy", {SubjectChange::reviewed, "review_submitted"});
  if (!deed || vote == 0) {
    return std::nullopt;
  }
  deed->vote = Review{.id = deed->identity,
                      .state = vote > 0 ? "approved" : "changes_requested",
                      .author = deed->actor.value(),
                      .submitted_at = thread["publishedDate"].text_or_empty()};
  return deed;
}

std::optional<Deed> read_deed(const Field& thread) {
  const auto type = property_of(thread, "ThreadType");
  if (type == "StatusUpdate" && property_of(thread, "Status") == "Active") {
    return deed_in(thread, "StatusUpdatedBy", {SubjectChange::reopened, "reopened"});
  }
  const auto is_draft = reading::lower_case(property_of(thread, "IsDraftNowSet"));
  if (type == "IsDraftUpdate" && (is_draft == "0" || is_draft == "false")) {
    return deed_in(thread, "IsDraftUpdatedBy", {SubjectChange::made_ready, "ready_for_review"});
  }
  return type == "VoteUpdate" ? read_vote(thread) : std::nullopt;
}

ForgeResult<std::vector<Deed>> noted_deeds(const Project& project, const Subject& pull) {
  return project.main.get(project.path_of(pull, "/threads"), [](const Field& answer) {
    std::vector<Deed> deeds;
    for (const auto& thread : answer["value"].items()) {
      if (auto deed = read_deed(thread)) {
        deeds.push_back(std::move(*deed));
      }
    }
    return deeds;
  });
}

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

// An Update is what the webhook tells.
struct Update {
  std::optional<Instant> time;
  std::string message;
  std::optional<SubjectChange> change;
};

// A webhook is dated some seconds after its deed, so the nearest deed may be a later one. Any other
// update that soon follows a deed gets that deed's identity, and is a duplicate.
std::optional<Deed> likeliest_deed(std::vector<Deed> deeds, const Update& update) {
  const auto age = [&](const Deed& deed) {
    return deed.time && update.time ? *update.time - *deed.time : Duration();
  };
  std::erase_if(deeds, [&](const Deed& deed) {
    const bool may_be_later = deed.change == update.change || deed.change == SubjectChange::pushed;
    return std::chrono::abs(age(deed)) > max_webhook_delay || (age(deed) < 0s && !may_be_later);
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
  const Update update{parse_time(event.identity.substr(0, space)), message,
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
