#include "drivers/forges/azure/deeds.hpp"

#include <utility>

#include "drivers/forges/azure/azure.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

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
  const auto status = type == "StatusUpdate" ? property_of(thread, "Status") : "";
  if (status == "Active") {
    return deed_in(thread, "StatusUpdatedBy", {SubjectChange::reopened, "reopened"});
  }
  if (status == "Abandoned" || status == "Completed") {
    return deed_in(thread, "StatusUpdatedBy", {SubjectChange::closed, "closed"});
  }
  const auto is_draft = reading::lower_case(property_of(thread, "IsDraftNowSet"));
  if (type == "IsDraftUpdate" && (is_draft == "0" || is_draft == "false")) {
    return deed_in(thread, "IsDraftUpdatedBy", {SubjectChange::made_ready, "ready_for_review"});
  }
  return type == "VoteUpdate" ? read_vote(thread) : std::nullopt;
}

}  // namespace

std::vector<Deed> read_deeds(const Field& threads) {
  std::vector<Deed> deeds;
  for (const auto& thread : threads["value"].items()) {
    if (auto deed = read_deed(thread)) {
      deeds.push_back(std::move(*deed));
    }
  }
  return deeds;
}

ForgeResult<std::vector<Deed>> noted_deeds(const Project& project, const Subject& pull) {
  return project.main.get(project.path_of(pull, "/threads"), read_deeds);
}

}  // namespace troupe::forges::azure
