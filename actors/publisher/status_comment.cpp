#include "actors/publisher/status_comment.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/publisher/forge_texts.hpp"
#include "actors/publisher/markdown_parts.hpp"
#include "actors/publisher/outcome_text.hpp"
#include "messages/network_advice.hpp"

namespace troupe {
namespace {

std::string step_name(const RunRecord& run) {
  const auto detail = run.lineage.prompt.value_or("");
  switch (run.lineage.role) {
    case Role::root: return "Do the work";
    case Role::child: return "Follow up with " + as_code(run.flow.value_or(""));
    case Role::pass: return "Review it: " + as_code(detail);
    case Role::repair: return "Fix what was found";
    case Role::check: break;
  }
  if (detail == name_of(CheckTarget::result)) {
    return "Run the project's check";
  }
  return detail == name_of(CheckTarget::base) ? "Run the check without the change"
                                              : "Run the new tests without the change";
}

std::string step_line(const RunRecord& run) {
  const auto turns = total_usage(run).turns;
  return fmt::format("- [{}] {}{}\n", has_ended(run.state) ? 'x' : ' ', step_name(run),
                     turns == 0 ? "" : fmt::format(" ({} step{})", turns, turns == 1 ? "" : "s"));
}

std::string progress_text(const RunHistory& family) {
  constexpr std::size_t max_cause_bytes = 500;
  const auto& run = family.run;
  if (!has_ended(run.state) && run.state != RunState::running) {
    const auto cause = run.verdict.value_or(Verdict{}).message;
    return run.state == RunState::manual_required
               ? "This waits for a person to do it.\n\n"
               : fmt::format("This is queued{}{}.\n\n", cause.empty() ? "" : ": ",
                             defused_line(start_of(cause, max_cause_bytes)));
  }
  const auto cost = cost_text(run);
  auto text =
      fmt::format("This is running{}.\n\n", cost.empty() ? "" : ", for " + cost + " so far");
  if (run.setup) {
    const bool is_building = run.setup->rerun.value_or(run.setup->state) == SetupState::building;
    text += fmt::format("- [{}] Set the project up\n", is_building ? ' ' : 'x');
  }
  text += step_line(run);
  for (const auto& member : family.members) {
    text += step_line(member);
  }
  return text + '\n';
}

bool asks(const RunRecord& run) { return run.verdict && run.verdict->reason == Reason::question; }

std::string verdict_line(const RunHistory& family, const Changes& changes) {
  const auto cause = why_unfinished(family);
  if (family.run.state == RunState::skipped) {
    return "**There was nothing to do.**";
  }
  if (asks(family.run)) {
    return "**There is a question.**";
  }
  if (cause.empty()) {
    return "**Done.**";
  }
  const auto* word =
      changes.draft || family.run.state == RunState::completed ? "Not finished" : "Failed";
  word = family.run.state == RunState::cancelled ? "Stopped" : word;
  word = family.run.state == RunState::refused ? "Could not start" : word;
  return fmt::format("**{}:** {}{}", word, cause, cause.ends_with('.') ? "" : ".");
}

std::string whereabouts(const Publication& publication, const Shipment& shipment) {
  const auto& changes = shipment.changes;
  const auto& run = publication.family.run;
  if (changes.pull_request) {
    return fmt::format(" The changes are in {}{}", changes.draft ? "the draft " : "",
                       *changes.pull_request);
  }
  if (changes.branch) {
    return ' ' + defused_markdown("The changes are pushed to " + as_code(*changes.branch) + '.',
                                  PostedIn::markdown);
  }
  if (!shipment.patch.empty()) {
    return " The changes are in the patch below, since Troupe never pushes to a fork.";
  }
  if (asks(run)) {
    return changes.files.empty() ? "" : " The changes so far are kept.";
  }
  if (!changes.files.empty()) {
    return fmt::format(
        " The changes are not published; {}`troupe apply {}` publishes them.",
        run.layer ? fmt::format("`troupe diff {}` shows them, and ", run.id.text) : "",
        run.id.text);
  }
  // Changes that are lost, or could not be read, are kept and list nothing. Their note says more.
  if (changes.state == ChangeState::kept && changes.withheld.empty()) {
    return " The changes are not published.";
  }
  const bool could_have =
      publication.spec.hosted->publish == Publish::changes && run.state == RunState::completed;
  return could_have ? " No file was changed, so there is no branch." : "";
}

std::string changes_text(const Changes& changes) {
  constexpr auto place = PostedIn::markdown;
  auto hidden = changes.hidden;
  std::erase_if(hidden,
                [](const auto& path) { return path.starts_with('/'); });  // Those are the node's.
  return note_of(changes, place) +
         list_of_names("**Withheld**, so not published:", changes.withheld, place,
                       changes.unlisted.withheld) +
         list_of_names("**Other branches** with the job's commits:", changes.other_branches,
                       place) +
         list_of_names("**Hidden** from the job, since they may hold secrets:", hidden, place,
                       changes.unlisted.hidden);
}

std::string refusals_text(const RunHistory& family, const ActionProgress& progress) {
  auto refusals = progress.refusals;
  refusals.insert(refusals.end(), family.run.refusals.begin(), family.run.refusals.end());
  for (const auto& member : family.members) {
    refusals.insert(refusals.end(), member.refusals.begin(), member.refusals.end());
  }
  std::vector<std::string> lines;
  for (const auto& refusal : refusals) {
    if (refusal.file.starts_with("action-") && std::ranges::count(lines, refusal.message) == 0) {
      lines.push_back(refusal.message);
    }
  }
  return list_of("**Some of what the agent asked for was not done:**", lines, PostedIn::markdown);
}

// Anyone may read a comment, so it does not repeat the hosts that the config allows already.
std::string advice_on(const std::vector<RefusedHost>& hosts, const char* who, const char* setting) {
  const auto [refused, line] = network_advice({}, hosts);
  if (refused.empty()) {
    return "";
  }
  return fmt::format(
      "{} was refused some hosts: `{}`.{}\n\n", who, refused,
      line.empty() ? "" : fmt::format(" To allow them, add to {}: `{}`.", setting, line));
}

// A second set-up has the job's network, and only the first has that of `setup`.
std::string hosts_text(const RunHistory& family) {
  std::vector<RefusedHost> of_jobs;
  std::vector<RefusedHost> of_setup;
  const auto add = [&](const RunRecord& run) {
    std::ranges::copy(refused_hosts(run), std::back_inserter(of_jobs));
    if (const auto& setup = run.setup) {
      std::ranges::copy(setup->refused_hosts,
                        std::back_inserter(setup->rerun ? of_jobs : of_setup));
    }
  };
  add(family.run);
  std::ranges::for_each(family.members, add);
  return advice_on(of_setup, "The set-up", "its `setup`") +
         advice_on(of_jobs, "The job", "the rule");
}

}  // namespace

std::string status_comment(const Publication& publication, std::string_view report,
                           std::size_t max_bytes) {
  const auto& family = publication.family;
  const auto mark = mark_of(family.run.id) + '\n';
  if (!publication.shipment) {
    return mark + progress_text(family) +
           footer_of({{.id = family.run.id, .flow = family.run.flow}}, publication.page_url);
  }
  const auto& shipment = *publication.shipment;
  auto result =
      mark + verdict_line(family, shipment.changes) + whereabouts(publication, shipment) + "\n\n";
  if (asks(family.run)) {
    result += quotation(family.run.verdict->message, max_bytes / 2, PostedIn::markdown) +
              fmt::format("To answer, write a comment that begins with {}.\n\n",
                          as_code(publication.phrase));
  }
  result += how_to_continue(publication);
  for (const auto& sentence : shipment.actions.results) {
    result += sentence + "\n\n";
  }
  const auto log = message_and_log(family.run).log;
  const auto facts =
      shortened(changes_text(shipment.changes) + refusals_text(family, shipment.actions) +
                    proof_text(family.run, PostedIn::markdown) + hosts_text(family),
                max_bytes / 4) +
      (shipment.patch.empty() ? "" : fenced(shipment.patch, "diff")) +
      (log.empty() ? "" : fenced(log, "text")) + footer_of(family, publication.page_url);
  const auto room = max_bytes - std::min(max_bytes, result.size() + facts.size());
  return result + quotation(report, room, PostedIn::markdown) + facts;
}

}  // namespace troupe
