// A forge's text reaches a job in one way alone, which is this file's event.json.

#include "actors/checkout/forge_checkout.hpp"
#include "actors/checkout/origin_facts.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using Facts = nlohmann::ordered_json;

// An id keeps the form that the forge gives it: a number, or a UUID.
Facts id_of(const std::string& id) {
  const auto number = reading::parse_number<std::int64_t>(id);
  return number ? Facts(*number) : Facts(id);
}

Facts facts_of(const Person& person) { return {{"id", id_of(person.id)}, {"login", person.login}}; }

Facts facts_of(const Comment& comment) {
  return {{"id", id_of(comment.id)},
          {"author", facts_of(comment.author)},
          {"createdAt", comment.created_at},
          {"body", comment.body}};
}

Facts facts_of(const FiredEvent& fired, const HostedRepository& work) {
  const auto& event = fired.event;
  Facts subject{{"number", event.subject.number},
                {"title", event.title},
                {"body", event.body},
                {"url", event.url},
                {"labels", event.labels}};
  if (const auto& head = event.head) {
    subject["head"] = {{"ref", head->branch}, {"sha", head->commit}, {"fork", head->from_fork}};
    subject["base"] = {{"ref", head->base_branch}};
  }
  Facts facts{{"event", event.event},
              {"action", event.action},
              {"delivery", fired.delivery},
              {"repository", {{"full_name", work.repository.full_name}}},
              {name_of(event.subject.kind), subject},
              {"sender", facts_of(event.actor.value_or(Person{}))}};
  if (event.comment) {
    facts["comment"] = facts_of(*event.comment);
  }
  if (const auto& review = event.review) {
    facts["review"] = {{"id", id_of(review->id)}, {"state", review->state}, {"body", review->body}};
  }
  return facts;
}

Facts facts_of(const PreviousRun& run) {
  Facts facts{{"run", run.id.text},         {"endedAt", format_instant(run.ended_at)},
              {"state", run.verdict.state}, {"reason", run.verdict.reason},
              {"report", run.report},       {"pullRequest", run.pull_request},
              {"fate", run.fate},           {"remarks", Facts::array()}};
  for (const auto& remark : run.remarks) {
    facts["remarks"].push_back(facts_of(remark));
  }
  return facts;
}

}  // namespace

std::string repository_event_text(const Assignment& job, const StartingPoint& start) {
  auto facts = origin_facts(job.origin);
  facts.update(
      {{"forge", job.spec.hosted->forge},
       {"repository", {{"full_name", job.spec.hosted->repository.full_name}}},
       {"base", {{"ref", start.base_branch}}},
       {"head", {{"ref", start.branch.value_or(start.base_branch)}, {"sha", start.commit}}},
       {"previous", Facts::array()}});
  for (const auto& run : job.forge_context->previous) {
    facts["previous"].push_back(facts_of(run));
  }
  return to_text(facts, 2) + '\n';
}

std::string forge_event_text(const HostedRepository& work, const RunSubject& about,
                             const ForgeContext& forge_context,
                             const ForgeResult<std::vector<Comment>>& thread) {
  const auto& first = forge_context.events.front();
  Facts facts{{"source", Source::forge}, {"forge", work.forge}};
  facts.update(facts_of(first, work));
  facts["matched"] = {{"index", about.rule}, {"type", first.event.type}};
  facts["thread"] = Facts::array();
  facts["joined"] = Facts::array();
  for (const auto& later : std::span(forge_context.events).subspan(1)) {
    facts["joined"].push_back(facts_of(later, work));
  }
  for (const auto& comment : thread.value_or(std::vector<Comment>())) {
    facts["thread"].push_back(facts_of(comment));
  }
  if (!thread) {
    facts["threadError"] = thread.error().message;
  }
  return to_text(facts, 2) + '\n';
}

}  // namespace troupe
