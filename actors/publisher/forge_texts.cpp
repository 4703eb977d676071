#include "actors/publisher/forge_texts.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "actors/publisher/shipping_rules.hpp"
#include "config/document/text.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_listed = 20;

std::string_view start_of(std::string_view text, std::size_t bytes) {
  return text.substr(0, reading::valid_utf8_bytes(text.substr(0, bytes)));
}

std::string shortened(std::string text, std::size_t bytes) {
  constexpr std::string_view notice = "\n\n(Shortened. `troupe show` has the rest.)\n\n";
  if (text.size() <= bytes) {
    return text;
  }
  const auto kept = start_of(text, bytes - std::min(bytes, notice.size()));
  return bytes < notice.size() ? "" : std::string(kept).append(notice);
}

// After a word like "fixes", these close an issue just as its number does.
bool names_an_issue(std::string_view text) {
  const auto word = reading::lower_case(text.substr(0, text.find_first_of(" \t\n")));
  const auto has = [&](std::string_view part) { return word.find(part) != std::string::npos; };
  return word.starts_with("gh-") ||
         (word.starts_with("http") && (has("/issues/") || has("/pull") || has("/work_items/")));
}

std::string one_line(std::string_view text) {
  auto line = defused(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

// No line of it begins with a slash, which some forges take for a command.
std::string quotation(std::string_view text) {
  std::string lines;
  const auto safe = defused(text);
  const auto end = safe.find_last_not_of(" \t\n");
  for (const auto line : reading::split(std::string_view(safe).substr(0, end + 1), '\n')) {
    lines.append("> ").append(line).append("\n");
  }
  return end == std::string::npos ? "" : lines + '\n';
}

std::string list_of(std::string_view heading, const std::vector<std::string>& items) {
  std::string text;
  for (const auto& item : items | std::views::take(max_listed)) {
    text += "- " + one_line(item) + '\n';
  }
  if (items.size() > max_listed) {
    text += fmt::format("- and {} more\n", items.size() - max_listed);
  }
  return items.empty() ? "" : fmt::format("{}\n\n{}\n", heading, text);
}

std::string review_text(const LoopRecord& loop) {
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
      loop.message.empty() ? "" : "; " + one_line(loop.message));
  return findings.empty() ? heading + "\n\n" : list_of(heading, findings);
}

std::string whereabouts(const Publication& publication, const Shipment& shipment) {
  const auto& changes = shipment.changes;
  const auto& run = publication.family.run;
  if (changes.pull_request) {
    return fmt::format("**Changes:** {}{}", changes.draft ? "in the draft " : "",
                       *changes.pull_request);
  }
  if (changes.branch) {
    return "**Changes:** pushed to " + one_line(*changes.branch);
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
  return whereabouts(publication, shipment) + "\n\n" +
         (changes.message.empty() ? "" : "Note: " + one_line(changes.message) + "\n\n") +
         list_of("**Withheld**, so not published:", changes.withheld);
}

std::string hosts_text(const RunHistory& family) {
  auto hosts = refused_hosts(family.run);
  for (const auto& member : family.members) {
    hosts.merge(refused_hosts(member));
  }
  return hosts.empty() ? ""
                       : fmt::format(
                             "The job was refused some hosts. To allow them, give the rule "
                             "`network: [\"{}\"]`.\n\n",
                             fmt::join(hosts, "\", \""));
}

// Nothing inside a fence is acted on, and no line of the patch can end this one.
std::string fenced(const std::string& patch) {
  std::string fence = "```";
  while (patch.find(fence) != std::string::npos) {
    fence += fence;
  }
  return fmt::format("{0}diff\n{1}{2}{0}\n\n", fence, patch, patch.ends_with('\n') ? "" : "\n");
}

std::string ending_of(const RunRecord& run) {
  const auto verdict = run.verdict.value_or(Verdict{});
  return fmt::format(
      "{}{}{}", name_of(run.state),
      run.verdict ? fmt::format(" ({})", name_of(verdict.reason)) : "",
      verdict.message.empty() ? "" : ": " + one_line(start_of(verdict.message, 500)));
}

std::string outcome_line(const RunRecord& run) {
  const auto usage = run.family_usage.value_or(total_usage(run));
  const auto* const unpriced = usage.turns == 0 ? "no model was called" : "unknown";
  const bool held_back = run.loop && holds_changes_back(run.loop->state);
  return fmt::format(
      "**Outcome:** {}{}. **Cost:** {}", ending_of(run),
      held_back ? fmt::format(", but {}", name_of(run.loop->state)) : "",
      usage.cost_usd ? fmt::format("{}${:.4f}", usage.estimated ? "about " : "", *usage.cost_usd)
                     : unpriced);
}

std::string heading_of(const RunRecord& run) {
  return fmt::format("{}\n**Troupe** run `{}`{}\n\n", mark_of(run.id), run.id.text,
                     run.flow ? fmt::format(", flow `{}`", *run.flow) : "");
}

}  // namespace

std::string defused(std::string_view text) {
  constexpr std::string_view gap = "\u200b";
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : ' ';
    if (reading::is_control(c) && c != '\n' && c != '\t') {
      continue;
    }
    safe += c;
    const bool starts_line = at == 0 || text[at - 1] == '\n';
    const bool is_space = c == ' ' || c == '\t' || c == '\n';
    const bool refers = is_space ? names_an_issue(text.substr(at + 1))
                                 : (c == '#' || c == '!') && reading::is_digit(next);
    const bool joins =
        next != ' ' && next != '\n' && (c == '@' || c == '<' || (c == '&' && next != '&'));
    if (refers || joins || (c == '!' && next == '[') || (c == '/' && starts_line) ||
        reading::is_control(next) != (next == '\n' || next == '\t')) {
      safe += gap;
    }
  }
  return safe;
}

std::string mark_of(const RunId& root) {
  return fmt::format("{}run:{} -->", forges::mark_start, root.text);
}

std::string status_comment(const Publication& publication, std::string_view report,
                           std::size_t max_bytes) {
  const auto& run = publication.family.run;
  if (!publication.shipment) {
    const bool is_waiting = !has_ended(run.state) && run.state != RunState::running;
    return heading_of(run) + "**Status:** " + (is_waiting ? ending_of(run) : "running");
  }
  const auto& shipment = *publication.shipment;
  const auto facts =
      shortened(changes_text(publication, shipment) + (run.loop ? review_text(*run.loop) : "") +
                    hosts_text(publication.family),
                max_bytes / 4) +
      (shipment.patch.empty() ? "" : fenced(shipment.patch)) + outcome_line(run);
  const auto room = max_bytes - std::min(max_bytes, heading_of(run).size() + facts.size());
  return heading_of(run) + shortened(quotation(report), room) + facts;
}

std::string pull_title(const Publication& publication) {
  const auto& work = *publication.spec.forge;
  return work.title.empty()
             ? fmt::format("Changes for {} {}", name_of(work.subject.kind), work.subject.number)
             : one_line(work.title);
}

std::string pull_body(const Publication& publication, std::string_view closing_words,
                      std::string_view report, std::size_t max_bytes) {
  const auto& run = publication.family.run;
  const auto why =
      shipping_of(publication) == Shipping::draft
          ? "This is a draft, since the work is not done. " + outcome_line(run) + "\n\n"
          : "";
  return shortened(fmt::format("{}{}\n\n{}{}{}", heading_of(run), closing_words, why,
                               run.loop ? review_text(*run.loop) : "", quotation(report)),
                   max_bytes);
}

}  // namespace troupe
