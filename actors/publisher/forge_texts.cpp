#include "actors/publisher/forge_texts.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "actors/publisher/check_text.hpp"
#include "actors/publisher/defusing.hpp"
#include "actors/publisher/markdown_parts.hpp"
#include "actors/publisher/shipping_rules.hpp"
#include "drivers/forges/forge.hpp"
#include "messages/network_advice.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

std::string note_of(const Changes& changes, PostedIn place) {
  return changes.message.empty() ? "" : line_of("Note: ", changes.message, place) + '\n';
}

std::string review_text(const LoopRecord& loop, PostedIn place) {
  std::vector<std::string> findings;
  std::vector<std::string> passed;
  for (const auto& outcome : loop.outcomes) {
    if (outcome.passing) {
      passed.push_back(outcome.prompt);
    }
    for (const auto* list : {&outcome.blockers, &outcome.faults}) {
      for (const auto& finding : *list) {
        if (auto line = outcome.prompt + ": " + finding; std::ranges::count(findings, line) == 0) {
          findings.push_back(std::move(line));
        }
      }
    }
  }
  const auto heading = fmt::format(
      "**Review:** {}{}{}{}.", name_of(loop.state),
      loop.rounds.empty() ? "" : fmt::format(" after {} round(s) of repairs", loop.rounds.size()),
      passed.empty() || findings.empty()
          ? ""
          : fmt::format("; no blocker from {}", fmt::join(passed, ", ")),
      loop.message.empty() ? "" : "; " + defused_line(loop.message));
  return findings.empty() ? heading + "\n\n" : list_of(heading, findings, place);
}

// No review follows a check that has blocked the work.
std::string proof_text(const RunRecord& run, PostedIn place) {
  return check_text(run, place) +
         (run.loop && !is_blocked_by_check(run) ? review_text(*run.loop, place) : "");
}

std::string whereabouts(const Publication& publication, const Shipment& shipment) {
  const auto& changes = shipment.changes;
  const auto& run = publication.family.run;
  if (changes.pull_request) {
    return fmt::format("**Changes:** {}{}", changes.draft ? "in the draft " : "",
                       *changes.pull_request);
  }
  if (changes.branch) {
    return defused_markdown("**Changes:** pushed to " + as_code(*changes.branch),
                            PostedIn::markdown);
  }
  if (!shipment.patch.empty()) {
    return "**Changes:** in the patch below, since Troupe never pushes to a fork";
  }
  if (changes.files.empty()) {
    // Those that are lost, or could not be read, are kept and list nothing. Their note says more.
    const bool are_unknown = changes.state == ChangeState::kept && changes.withheld.empty();
    return are_unknown ? "**Changes:** not published" : "**Changes:** none, so there is no branch";
  }
  return fmt::format("**Changes:** not published; {}`troupe apply {}` publishes them",
                     run.layer ? fmt::format("`troupe diff {}` shows them, and ", run.id.text) : "",
                     run.id.text);
}

std::string changes_text(const Publication& publication, const Shipment& shipment) {
  const auto& changes = shipment.changes;
  constexpr auto place = PostedIn::markdown;
  auto hidden = changes.hidden;
  std::erase_if(hidden,
                [](const auto& path) { return path.starts_with('/'); });  // Those are the node's.
  return whereabouts(publication, shipment) + "\n\n" + note_of(changes, place) +
         list_of_names("**Withheld**, so not published:", changes.withheld, place) +
         list_of_names("**Other branches** with the job's commits:", changes.other_branches,
                       place) +
         list_of_names("**Hidden** from the job, since they may hold secrets:", hidden, place);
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

// Nothing inside a fence is acted on, and no line of the text can end this one.
std::string fenced(const std::string& text, const char* language) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) {
    fence += fence;
  }
  return text.empty() ? ""
                      : fmt::format("{0}{3}\n{1}{2}{0}\n\n", fence, text,
                                    text.ends_with('\n') ? "" : "\n", language);
}

// The log of a set-up that has failed is shown by itself.
SetupFailure message_and_log(const RunRecord& run) {
  const auto verdict = run.verdict.value_or(Verdict{});
  return verdict.reason == Reason::setup_failed ? parts_of_failure(verdict.message)
                                                : SetupFailure{verdict.message};
}

std::string ending_text(const RunRecord& run) {
  const auto message = message_and_log(run).cause;
  return fmt::format("{}{}{}", name_of(run.state),
                     run.verdict ? fmt::format(" ({})", name_of(run.verdict->reason)) : "",
                     message.empty() ? "" : ": " + defused_line(start_of(message, 500)));
}

std::string outcome_line(const RunRecord& run) {
  const auto usage = run.family_usage.value_or(total_usage(run));
  const auto* const unpriced = usage.turns == 0 ? "no model was called" : "unknown";
  const bool held_back = run.loop && holds_changes_back(run.loop->state);
  return fmt::format(
      "**Outcome:** {}{}. **Cost:** {}", ending_text(run),
      held_back ? fmt::format(", but {}", name_of(run.loop->state)) : "",
      usage.cost_usd ? fmt::format("{}${:.4f}", usage.estimated ? "about " : "", *usage.cost_usd)
                     : unpriced);
}

std::string heading_of(const RunRecord& run) {
  return fmt::format("{}\n**Troupe** run `{}`{}\n\n", mark_of(run.id), run.id.text,
                     run.flow ? fmt::format(", flow `{}`", *run.flow) : "");
}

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
    return rule ? fmt::format(
                      "This comes from the rule {}. If you close it, say why: the rule's "
                      "next run reads that.\n\n",
                      as_code(*rule))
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
  return fmt::format(
      "{}\n\nMade by Troupe's run {}.\n",
      about ? fmt::format("Work on {} {}", kind, about->subject.number) : headline_of(publication),
      publication.family.run.id.text);
}

std::string mark_of(const RunId& root) {
  return fmt::format("{}run:{} -->", forges::mark_start, root.text);
}

std::string status_comment(const Publication& publication, std::string_view report,
                           std::size_t max_bytes) {
  const auto& run = publication.family.run;
  if (!publication.shipment) {
    const bool is_waiting = !has_ended(run.state) && run.state != RunState::running;
    return heading_of(run) + "**Status:** " + (is_waiting ? ending_text(run) : "running");
  }
  const auto& shipment = *publication.shipment;
  const auto facts =
      shortened(changes_text(publication, shipment) + proof_text(run, PostedIn::markdown) +
                    hosts_text(publication.family),
                max_bytes / 4) +
      fenced(shipment.patch, "diff") + fenced(message_and_log(run).log, "text") + outcome_line(run);
  const auto room = max_bytes - std::min(max_bytes, heading_of(run).size() + facts.size());
  return heading_of(run) + quotation(report, room, PostedIn::markdown) + facts;
}

std::string pull_title(const Publication& publication) {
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
          ? "This is a draft, since the work is not done. " + outcome_line(run) + "\n\n"
          : "";
  const auto place = forge.closes_from_code ? PostedIn::raw_text : PostedIn::markdown;
  const auto changes = publication.shipment ? publication.shipment->changes : Changes{};
  const bool is_whole = changes.withheld.empty();
  const auto start = heading_of(run) + purpose_of(publication, is_whole, forge);
  const auto facts = shortened(
      why + list_of_names("**Withheld**, so not in this pull request:", changes.withheld, place) +
          (is_whole ? "" : note_of(changes, place)) + proof_text(run, place),
      max_bytes / 2);
  // The label also ends a list, which would otherwise take in a quote that is indented.
  const std::string label = facts.empty() ? "" : "**Report:**\n\n";
  const auto room = max_bytes - std::min(max_bytes, start.size() + facts.size() + label.size());
  const auto quote = quotation(report, room, place);
  return start + facts + (quote.empty() ? "" : label + quote);
}

}  // namespace troupe
