#include "app/console/reading/attempt_files.hpp"

#include "app/api/run_rules.hpp"
#include "app/console/model/text.hpp"
#include "app/console/reading/activity.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe::console {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t task_bytes_in_list = 200;
constexpr std::size_t task_bytes = 2000;
constexpr std::size_t event_bytes = 2UL << 20;  // One of an agent's events may be most of this.
constexpr std::size_t error_bytes = 4000;

std::optional<AttemptFolder> last_folder(const RunRecord& run, const fs::path& state) {
  return run.attempts.empty()
             ? std::nullopt
             : std::optional(AttemptFolder(state, {run.id, run.attempts.back().number}));
}

std::string task_of(const RunRecord& run, const fs::path& state, std::size_t limit) {
  const auto folder = last_folder(run, state);
  return folder ? read_regular_file(folder->prompt(), limit).value_or("") : "";
}

std::string work_or_task(const RunRecord& run, const fs::path& state) {
  if (auto work = work_text(run); !work.empty()) {
    return work;
  }
  const auto task = task_of(run, state, task_bytes_in_list);
  const auto lines = lines_of(trimmed(task));
  return lines.empty() ? "" : std::string(lines.front());
}

}  // namespace

std::vector<Run> with_work(std::vector<RunRecord> records, const fs::path& state) {
  std::vector<Run> runs;
  runs.reserve(records.size());
  for (auto& record : records) {
    auto work = work_or_task(record, state);
    runs.push_back({std::move(record), std::move(work)});
  }
  return runs;
}

OpenedRun with_files(RunDetails details) {
  OpenedRun opened{std::move(details)};
  const auto& state = opened.state;
  opened.task = task_of(opened.run, state, task_bytes);
  opened.work[opened.run.id] = work_or_task(opened.run, state);
  for (const auto& member : opened.members) {
    opened.work[member.id] = work_or_task(member, state);
  }
  if (auto& report = opened.report; report && report->size() > max_output) {
    report->resize(max_output - 100);
    *report += "\n[`troupe show` has the rest]";
  }
  if (const auto folder = last_folder(opened.run, state)) {
    opened.activity = activity_in(read_tail(folder->stdout_log(), event_bytes));
    opened.errors = read_tail(folder->stderr_log(), error_bytes);
  }
  return opened;
}

}  // namespace troupe::console
