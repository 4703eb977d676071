#include "app/console/reading/records.hpp"

#include <algorithm>

#include <cctz/time_zone.h>

#include "app/console/model/text.hpp"
#include "app/console/reading/activity.hpp"
#include "app/console/reading/lenient.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t task_bytes_in_list = 200;
constexpr std::size_t task_bytes = 2000;
constexpr std::size_t event_bytes = 2UL << 20;  // One of an agent's events may be most of this.
constexpr std::size_t error_bytes = 4000;

template <class T>
std::vector<T> each(const View& list, T (*read)(const View&)) {
  std::vector<T> values;
  for (const auto& item : list) {
    values.push_back(read(item));
  }
  return values;
}

std::string as_text(const View& value) {
  if (value.is_string()) {
    return value.get<std::string>();
  }
  return value.is_null() ? "" : value.dump();
}

std::int64_t count_in(const View& view, const char* key) {
  return number_in(view, key).value_or(0);
}

std::optional<Instant> time_in(const View& view, const char* key) {
  Instant instant;
  const bool valid =
      cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", text_in(view, key), cctz::utc_time_zone(), &instant);
  return valid ? std::optional(instant) : std::nullopt;
}

Ending read_outcome(const View& view) {
  return {from_name<RunState>(text_in(view, "state")).value_or(RunState::queued),
          text_in(view, "reason"), text_in(view, "message")};
}

Usage read_usage(const View& view) {
  return {count_in(view, "turns"),
          count_in(view, "inputTokens"),
          count_in(view, "outputTokens"),
          count_in(view, "cacheReadTokens"),
          count_in(view, "cacheWriteTokens"),
          number_in<double>(view, "costUsd"),
          flag_in(view, "estimated")};
}

Changes read_changes(const View& view) {
  const auto branch = text_in(view, "branch");
  return {.state = from_name<ChangeState>(text_in(view, "state")).value_or(ChangeState::none),
          .files = each(field(view, "files"), as_text),
          .withheld = each(field(view, "withheld"), as_text),
          .conflicts = each(field(view, "conflicts"), as_text),
          .hidden = each(field(view, "hidden"), as_text),
          .branch = branch.empty() ? std::nullopt : std::optional(branch),
          .other_branches = each(field(view, "otherBranches"), as_text),
          .message = text_in(view, "message")};
}

std::optional<AttemptFolder> last_folder(const View& run) {
  const auto& attempts = field(run, "attempts");
  return attempts.empty() ? std::nullopt
                          : std::optional(AttemptFolder(text_in(attempts.back(), "dir")));
}

std::string task_of(const View& run, std::size_t limit) {
  const auto folder = last_folder(run);
  return folder ? read_regular_file(folder->prompt(), limit).value_or("") : "";
}

std::string work_of(const View& run) {
  if (const auto command = text_in(run, "command"); !command.empty()) {
    return '/' + command;
  }
  if (text_in(run, "source") == "loop") {
    const auto prompt = text_in(run, "prompt");
    return "loop:" + (prompt.empty() ? "repair" : prompt);
  }
  if (auto flow = text_in(run, "flow"); !flow.empty()) {
    return flow;
  }
  const auto task = task_of(run, task_bytes_in_list);
  const auto lines = lines_of(trimmed(task));
  return lines.empty() ? "" : std::string(lines.front());
}

std::optional<Concern> concern_of(const View& run) {
  const auto pull_request = number_in(run, "pullRequest");
  const auto number = pull_request ? pull_request : number_in(run, "issue");
  if (!number) {
    return std::nullopt;
  }
  return Concern{text_in(run, "kind"), text_in(run, "repository"), *number,
                 pull_request.has_value()};
}

Actor read_actor(const View& view) {
  return {text_in(view, "name"),
          text_in(view, "kind"),
          text_in(view, "parent"),
          text_in(view, "state"),
          text_in(view, "detail"),
          count_in(view, "mailbox"),
          count_in(view, "handled"),
          count_in(view, "restarts"),
          std::chrono::seconds(count_in(view, "uptimeSeconds"))};
}

TraceEntry read_trace_entry(const View& view) {
  return {time_in(view, "at").value_or(Instant()), text_in(view, "type"),
          as_text(field(view, "id")), text_in(view, "run")};
}

Trigger read_trigger(const View& view) {
  const auto& last = field(view, "lastRun");
  return {text_in(view, "id"),
          text_in(view, "type"),
          text_in(view, "when"),
          text_in(view, "work"),
          text_in(view, "driver"),
          time_in(view, "next"),
          last.is_object() ? std::optional(read_run(last)) : std::nullopt};
}

Trial read_trial(const View& view) {
  return {text_in(view, "trigger"), flag_in(view, "matches"), text_in(view, "why")};
}

Delivery read_delivery(const View& view) {
  return {.id = text_in(view, "id"),
          .received = time_in(view, "receivedAt").value_or(Instant()),
          .forge = text_in(view, "forge"),
          .event = text_in(view, "event"),
          .subject = text_in(view, "subject"),
          .decision = text_in(view, "decision"),
          .reason = text_in(view, "reason"),
          .message = text_in(view, "message"),
          .rule = text_in(view, "trigger"),
          .run = text_in(view, "run"),
          .trials = each(field(view, "rules"), read_trial)};
}

Member read_member(const View& view) {
  return {text_in(view, "name"),   text_in(view, "state"),        count_in(view, "running"),
          count_in(view, "slots"), as_text(field(view, "lease")), flag_in(view, "rulesDiffer")};
}

Attempt read_attempt(const View& view) {
  return {count_in(view, "number"), read_outcome(view),
          text_in(view, "dir"),     time_in(view, "startedAt").value_or(Instant()),
          time_in(view, "endedAt"), read_usage(field(view, "usage"))};
}

Moment read_moment(const View& view) {
  auto remark = text_in(view, "state");
  for (const char* key : {"reason", "message"}) {
    if (const auto part = text_in(view, key); !part.empty() && part != remark) {
      remark += (remark.empty() ? "" : ", ") + part;
    }
  }
  return {time_in(view, "at").value_or(Instant()), text_in(view, "event"),
          number_in(view, "attempt"), remark};
}

// Two passes may find the same.
Review read_review(const View& view) {
  Review review{text_in(view, "prompt"), flag_in(view, "passing")};
  for (const char* key : {"blockers", "faults"}) {
    for (auto& finding : each(field(view, key), as_text)) {
      if (std::ranges::count(review.findings, finding) == 0) {
        review.findings.push_back(std::move(finding));
      }
    }
  }
  return review;
}

std::string read_refusal(const View& view) {
  return text_in(view, "file") + " (" + text_in(view, "reason") + "): " + text_in(view, "message");
}

}  // namespace

Status read_status(const View& view) {
  const auto& today = field(view, "today");
  const auto& budget = field(today, "budget");
  Status status{.node = text_in(view, "node"),
                .paused = flag_in(view, "paused"),
                .on_demand = flag_in(view, "onDemand"),
                .usd = number_in<double>(today, "usd"),
                .usd_budget = number_in<double>(budget, "usd"),
                .starts = count_in(today, "starts"),
                .starts_budget = number_in(budget, "starts")};
  for (const auto& [state, name] : names(RunState{})) {
    status.runs[state] = count_in(field(view, "runs"), std::string(name).c_str());
  }
  return status;
}

std::vector<Actor> read_actors(const View& view) { return each(view, read_actor); }

std::vector<TraceEntry> read_trace(const View& view) {
  return each(field(view, "entries"), read_trace_entry);
}

std::vector<Trigger> read_triggers(const View& view) { return each(view, read_trigger); }

std::vector<Delivery> read_deliveries(const View& view) { return each(view, read_delivery); }

std::vector<Member> read_members(const View& view) { return each(view, read_member); }

Run read_run(const View& view) {
  const auto& changes = field(view, "changes");
  return {.id = text_in(view, "id"),
          .parent = text_in(view, "parent"),
          .role = from_name<Role>(text_in(view, "role")).value_or(Role::root),
          .trigger = text_in(view, "trigger"),
          .driver = text_in(view, "driver"),
          .work = work_of(view),
          .folder = text_in(view, "folder"),
          .concern = concern_of(view),
          .outcome = read_outcome(view),
          .created = time_in(view, "createdAt").value_or(Instant()),
          .started = time_in(view, "startedAt"),
          .ended = time_in(view, "endedAt"),
          .usage = read_usage(field(view, "usage")),
          .loop = from_name<LoopState>(text_in(field(view, "loop"), "state")),
          .changes = read_changes(changes).state,
          .pull_request = text_in(changes, "pullRequest"),
          .draft = flag_in(changes, "draft"),
          .waiting = text_in(view, "waiting")};
}

std::vector<Run> read_runs(const View& view) { return each(view, read_run); }

RunDetail read_detail(const View& view) {
  const auto& loop = field(view, "loop");
  RunDetail detail{.run = read_run(view),
                   .task = task_of(view, task_bytes),
                   .report = text_in(view, "report"),
                   .behind = text_in(view, "behind"),
                   .members = read_runs(field(view, "members")),
                   .attempts = each(field(view, "attempts"), read_attempt),
                   .timeline = each(field(view, "timeline"), read_moment),
                   .loop_message = text_in(loop, "message"),
                   .reviews = each(field(loop, "outcomes"), read_review),
                   .refusals = each(field(view, "refusals"), read_refusal),
                   .changes = read_changes(field(view, "changes"))};
  if (detail.report.size() > max_output) {
    detail.report.resize(max_output - 100);
    detail.report += "\n[`troupe show` has the rest]";
  }
  if (const auto& usage = field(view, "familyUsage"); usage.is_object()) {
    detail.family_usage = read_usage(usage);
  }
  if (const auto folder = last_folder(view)) {
    detail.activity = activity_in(read_tail(folder->stdout_log(), event_bytes));
    detail.errors = read_tail(folder->stderr_log(), error_bytes);
  }
  return detail;
}

}  // namespace troupe::console
