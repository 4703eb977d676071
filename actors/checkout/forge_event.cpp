#include "actors/checkout/forge_event.hpp"

#include <algorithm>
#include <map>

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

Facts facts_of(const RemarkPlace& place) {
  return {{"path", place.path},
          {"line", place.line},
          {"startLine", place.start_line},
          {"side", place.is_on_old_side ? "old" : "new"},
          {"hunk", place.hunk},
          {"resolved", place.is_resolved}};
}

Facts facts_of(const Comment& comment) {
  Facts facts{{"id", id_of(comment.id)},
              {"author", facts_of(comment.author)},
              {"createdAt", comment.created_at},
              {"body", comment.body}};
  if (comment.place) {
    facts.update(facts_of(*comment.place));
  }
  return facts;
}

Facts facts_of(const std::vector<Comment>& comments) {
  auto list = Facts::array();
  for (const auto& comment : comments) {
    list.push_back(facts_of(comment));
  }
  return list;
}

Facts facts_of(const Review& review, std::vector<Comment> thread) {
  std::erase_if(thread,
                [&](const Comment& one) { return !one.place || one.place->review != review.id; });
  return {{"id", id_of(review.id)},
          {"author", facts_of(review.author)},
          {"state", review.state},
          {"body", review.body},
          {"comments", facts_of(thread)}};
}

Facts facts_of(const Item& item) {
  return {{"number", item.subject.number},   {"title", item.title},   {"state", item.fate},
          {"author", facts_of(item.author)}, {"labels", item.labels}, {"url", item.url},
          {"updatedAt", item.updated_at},    {"body", item.body}};
}

// A conversation is named by its first remark, to which a reply can go.
Facts conversations_in(const std::vector<Comment>& thread) {
  auto list = Facts::array();
  std::map<std::string, std::size_t> places;
  for (const auto& comment : thread) {
    if (!comment.place) {
      continue;
    }
    const auto [known, is_new] = places.try_emplace(comment.place->thread, list.size());
    if (is_new) {
      list.push_back({{"id", id_of(comment.id)}});
      list.back().update(facts_of(*comment.place));
    }
    list[known->second]["comments"].push_back(
        facts_of(Comment{comment.id, comment.author, comment.body, comment.created_at}));
  }
  return list;
}

// An event's own comment may lack the place that the thread knows.
Comment with_place(Comment comment, const std::vector<Comment>& thread) {
  const auto known = std::ranges::find(thread, comment.id, &Comment::id);
  if (known != thread.end() && known->place && known->body == comment.body) {
    comment.place = known->place;
  }
  return comment;
}

Facts facts_of(const FiredEvent& fired, const HostedRepository& work,
               const std::vector<Comment>& thread) {
  const auto& event = fired.event;
  Facts subject{{"number", event.subject.number},
                {"title", event.title},
                {"body", event.body},
                {"url", event.url},
                {"labels", event.labels}};
  if (const auto& head = event.head) {
    subject["head"] = {{"ref", head->branch}, {"sha", head->commit}, {"fork", head->from_fork}};
    subject["draft"] = event.is_draft;
    subject["base"] = {{"ref", head->base_branch}};
  }
  Facts facts{{"event", event.event},
              {"action", event.action},
              {"delivery", fired.delivery},
              {"repository", {{"full_name", work.repository.full_name}}},
              {name_of(event.subject.kind), subject},
              {"sender", facts_of(event.actor.value_or(Person{}))}};
  if (event.comment) {
    facts["comment"] = facts_of(with_place(*event.comment, thread));
  }
  if (event.review) {
    facts["review"] = facts_of(*event.review, thread);
  }
  if (!event.conflicts.empty()) {
    facts["conflicts"] = event.conflicts;
  }
  return facts;
}

// The request has the person's own words, and no others. A label, an assignment or a push has none.
Facts request_of(const ForgeEvent& event, const std::vector<Comment>& thread) {
  std::vector<Comment> words;
  if (const auto& review = event.review) {
    words = review->remarks;
    words.insert(words.begin(), {review->id, review->author, review->body, review->submitted_at});
  }
  if (event.comment && std::ranges::count(words, event.comment->id, &Comment::id) == 0) {
    words.push_back(*event.comment);
  }
  std::erase_if(words, [](const Comment& comment) { return comment.body.empty(); });
  std::ranges::transform(words, words.begin(),
                         [&](const Comment& one) { return with_place(one, thread); });
  return {{"by", facts_of(event.actor.value_or(Person{}))},
          {"type", event.type},
          {"comments", facts_of(words)}};
}

Facts facts_of(const PreviousRun& run) {
  Facts facts{{"run", run.id.text},         {"endedAt", format_instant(run.ended_at)},
              {"state", run.verdict.state}, {"reason", run.verdict.reason},
              {"report", run.report},       {"pullRequest", run.pull_request},
              {"fate", run.fate},           {"remarks", facts_of(run.remarks)}};
  return facts;
}

Facts repository_facts(const Assignment& job, const StartingPoint& start) {
  auto facts = origin_facts(job.origin, job.spec);
  facts.update(
      {{"forge", job.spec.hosted->forge},
       {"repository", {{"full_name", job.spec.hosted->repository.full_name}}},
       {"base", {{"ref", start.base_branch}}},
       {"head", {{"ref", start.branch.value_or(start.base_branch)}, {"sha", start.commit}}},
       {"previous", Facts::array()}});
  for (const auto& run : job.forge_context->previous) {
    facts["previous"].push_back(facts_of(run));
  }
  return facts;
}

void add_pull_facts(const ForgeFacts& forge, const std::vector<Comment>& thread, Facts& facts) {
  facts["reviews"] = Facts::array();
  for (const auto& review : forge.reviews) {
    facts["reviews"].push_back(facts_of(review, thread));
  }
  facts["threads"] = conversations_in(thread);
  if (forge.issue) {
    facts["issue"] = facts_of(*forge.issue);
    facts["issue"]["thread"] = facts_of(forge.issue_thread);
  }
}

Facts subject_facts(const Assignment& job, const ForgeFacts& forge) {
  const auto& work = job.spec.hosted.value();
  const auto& events = job.forge_context->events;
  const auto thread = forge.thread.value_or(std::vector<Comment>());
  Facts facts{{"source", Source::forge}, {"forge", work.forge}, {"requests", Facts::array()}};
  facts.update(facts_of(events.front(), work, thread));
  facts["matched"] = {{"index", job.spec.about->rule}, {"type", events.front().event.type}};
  facts["thread"] = facts_of(thread);
  facts["joined"] = Facts::array();
  for (const auto& fired : events) {
    if (fired.is_request) {
      facts["requests"].push_back(request_of(fired.event, thread));
    }
    if (&fired != &events.front()) {
      facts["joined"].push_back(facts_of(fired, work, thread));
    }
  }
  if (!forge.thread) {
    facts["threadError"] = forge.thread.error().message;
  }
  if (job.spec.about->subject.kind == SubjectKind::pull_request) {
    add_pull_facts(forge, thread, facts);
  }
  return facts;
}

void add_files(const ForgeFacts& forge, Facts& facts) {
  for (const auto& [check, log_end, log_file] : forge.failed_checks) {
    facts["failedChecks"].push_back({{"name", check.name},
                                     {"description", check.description},
                                     {"url", check.url},
                                     {"log", log_end},
                                     {"logPath", log_file}});
  }
  if (forge.diff_file) {
    facts["files"]["diff"] = *forge.diff_file;
  }
  for (const auto& [address, file] : forge.images) {
    facts["files"]["images"].push_back({{"url", address}, {"path", file}});
  }
  for (const auto& [kind, file] : forge.lists) {
    facts["files"][kind == SubjectKind::issue ? "issues" : "pullRequests"] = file;
  }
}

}  // namespace

std::string hosted_event_text(const Assignment& job, const StartingPoint& start,
                              const ForgeFacts& forge) {
  auto facts = job.spec.about ? subject_facts(job, forge) : repository_facts(job, start);
  add_files(forge, facts);
  if (!forge.gaps.empty()) {
    facts["notFetched"] = forge.gaps;
  }
  return to_text(facts, 2) + '\n';
}

std::string request_text(const ForgeEvent& event) {
  return to_text(request_of(event, {}), 2) + '\n';
}

std::string list_text(const std::vector<Item>& open, const std::vector<Item>& closed) {
  constexpr std::size_t max_body_bytes = 4UL << 10;
  auto list = Facts::array();
  for (const auto* items : {&open, &closed}) {
    for (auto item : *items) {
      item.body.resize(
          reading::valid_utf8_bytes(std::string_view(item.body).substr(0, max_body_bytes)));
      list.push_back(facts_of(item));
    }
  }
  return to_text(list, 2) + '\n';
}

}  // namespace troupe
