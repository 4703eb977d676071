#include "actors/publisher/forge_texts.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/publisher/action_rules.hpp"
#include "actors/publisher/defusing.hpp"
#include "actors/publisher/markdown_parts.hpp"
#include "actors/publisher/outcome_text.hpp"
#include "actors/publisher/shipping_rules.hpp"
#include "drivers/forges/forge.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// Azure DevOps links a work item that a body names with #, and completes linked ones on a merge.
std::string reference_to(const Subject& issue) {
  return fmt::format("Part of {}{}, which this pull request leaves open.",
                     issue.in_project ? "work item " : "#", issue.number);
}

// An issue is not done if any change was withheld, so the pull request then does not close it.
std::string purpose_of(const Publication& publication, bool is_whole, const forges::Driver& forge) {
  const auto& about = publication.spec.about;
  if (!about) {
    const auto& rule = publication.family.run.origin.trigger;
    const bool remembers = publication.family.run.origin.source != Source::webhook;
    return rule ? fmt::format(
                      "This comes from the rule {}.{}\n\n", as_code(*rule),
                      remembers ? " If you close it, say why: the rule's next run reads that." : "")
                : "";
  }
  const auto& subject = about->subject;
  if (subject.kind == SubjectKind::pull_request) {
    return fmt::format("For pull request {}.\n\n", subject.number);
  }
  return (is_whole ? forge.closing_words(subject) : reference_to(subject)) + "\n\n";
}

// Without an issue, the first line of the task is the best name that the work has.
std::string headline_of(const Publication& publication) {
  constexpr std::size_t max_bytes = 72;
  const auto& run = publication.family.run;
  const auto task = reading::trim(publication.spec.task);
  auto line = task.substr(0, task.find_first_of("\r\n"));
  line = line.substr(0, line.find_last_not_of(". \t") + 1);
  if (line.empty()) {
    return "Run " + run.origin.trigger.value_or(run.flow.value_or(run.id.text));
  }
  if (line.size() <= max_bytes) {
    return on_one_line(line);
  }
  const auto start = start_of(line, max_bytes);
  return on_one_line(start.substr(0, start.rfind(' '))) + "…";
}

}  // namespace

std::string commit_message(const Publication& publication) {
  const auto& about = publication.spec.about;
  const bool is_issue = about && about->subject.kind == SubjectKind::issue;
  const auto* const kind = is_issue ? "issue" : "pull request";
  auto subject =
      about ? fmt::format("Work on {} {}", kind, about->subject.number) : headline_of(publication);
  if (const auto wanted = wanted_description(publication)) {
    subject = wanted->title;
  }
  return fmt::format("{}\n\nMade by Troupe's run {}.\n", subject, publication.family.run.id.text);
}

std::string how_to_continue(const Publication& publication) {
  const auto& run = publication.family.run;
  if (!is_left_unfinished(run) || !takes_messages(publication.spec)) {
    return "";
  }
  // A forge may send no comments where Troupe has only schedules.
  if (!publication.spec.about) {
    return fmt::format("To go on from here, use `troupe continue {}`.\n\n", run.id.text);
  }
  return fmt::format("To go on from here, comment {}, or use `troupe continue {}`.\n\n",
                     as_code(publication.phrase + " continue"), run.id.text);
}

std::string mark_of(const RunId& root) {
  return fmt::format("{}run:{} -->", forges::mark_start, root.text);
}

std::string pull_title(const Publication& publication) {
  if (const auto wanted = wanted_description(publication)) {
    return defused_line(wanted->title);
  }
  if (!publication.spec.about) {
    return defused_line(headline_of(publication));
  }
  const auto& work = *publication.spec.about;
  return work.title.empty()
             ? fmt::format("Changes for {} {}", name_of(work.subject.kind), work.subject.number)
             : defused_line(work.title);
}

std::string pull_body(const Publication& publication, std::string_view report,
                      const forges::Driver& forge) {
  const auto max_bytes = forge.max_pull_body_bytes;
  const auto& run = publication.family.run;
  const auto why =
      shipping_of(publication) == Shipping::draft
          ? fmt::format("{}: {}\n\n", forges::draft_notice, why_unfinished(publication.family)) +
                how_to_continue(publication)
          : "";
  const auto place = forge.closes_from_code ? PostedIn::raw_text : PostedIn::markdown;
  const auto shipment = publication.shipment.value_or(Shipment{});
  const auto& changes = shipment.changes;
  const bool is_whole = changes.withheld.empty();
  const auto start = mark_of(run.id) + '\n' + purpose_of(publication, is_whole, forge) + why;
  // Later pushes do not change the body, so its proof names the commit that it holds for.
  auto proof = proof_text(run, place);
  proof += proof.empty() || !shipment.commit
               ? ""
               : fmt::format("These results are for commit {}.\n\n", *shipment.commit);
  const auto facts =
      shortened(list_of_names("**Withheld**, so not in this pull request:", changes.withheld, place,
                              changes.unlisted.withheld) +
                    (is_whole ? "" : note_of(changes, place)) + proof,
                max_bytes / 2) +
      footer_of(publication.family, publication.page_url);
  const auto wanted = wanted_description(publication).value_or(PullRequestAction{}).body;
  const auto room = max_bytes - std::min(max_bytes, start.size() + facts.size());
  return start + quotation(wanted.empty() ? report : wanted, room, place) + facts;
}

}  // namespace troupe
