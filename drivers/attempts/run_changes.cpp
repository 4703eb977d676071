#include "drivers/attempts/run_changes.hpp"

#include <algorithm>

#include "drivers/posix/fd.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/workspace.hpp"

namespace troupe {
namespace {

bool has_work_under_way(const RunRecord& run) {
  return keeps_changes(run.lineage.role) && !has_ended(run.state) && !run.attempts.empty();
}

// The history of a child lacks the rest of its family, which is on the same node.
std::optional<std::string> node_of_attempt(const RunHistory& history, const AttemptId& attempt) {
  const auto member = std::ranges::find(history.members, attempt.run, &RunRecord::id);
  const auto& run = member == history.members.end() ? history.run : *member;
  const auto found = std::ranges::find(run.attempts, attempt.number, &AttemptRecord::number);
  if (run.id == attempt.run && found != run.attempts.end()) {
    return found->node;
  }
  return run.attempts.empty() ? std::nullopt : std::optional(run.attempts.back().node);
}

std::vector<std::filesystem::path> layer_folders(const std::filesystem::path& state,
                                                 const ChangesSource& source) {
  std::vector<std::filesystem::path> folders;
  for (const auto& attempt : {source.layer, source.earlier_layer}) {
    if (attempt) {
      folders.push_back(AttemptFolder(state, *attempt).layer());
    }
  }
  return folders;
}

// A layer whose job has ended is not the last word while other runs may follow.
auto final_only_with(const ChangesSource& source) {
  return [&](auto answer) {
    answer.final = answer.final && source.final;
    return answer;
  };
}

}  // namespace

ChangesSource changes_source(const RunHistory& history) {
  const auto& run = history.run;
  if (!keeps_changes(run.lineage.role)) {
    return {.run = run.id, .final = has_ended(run.state)};
  }
  ChangesSource source{.run = run.id,
                       .layer = run.layer,
                       .final = has_ended(run.state) && run.changes.state != ChangeState::pending};
  const auto member = std::ranges::find_if(history.members, has_work_under_way);
  const auto& worker = member == history.members.end() ? run : *member;
  if (has_work_under_way(worker)) {
    source.earlier_layer = source.layer;
    source.layer = {worker.id, worker.attempts.back().number};
  }
  source.node = source.layer ? node_of_attempt(history, *source.layer) : std::nullopt;
  return source;
}

Result<FileList> list_changed_files(const std::filesystem::path& state, const ChangesSource& source,
                                    const DiffViewer& viewer) {
  return changed_files_in(layer_folders(state, source), viewer).map(final_only_with(source));
}

Result<DiffPage> read_diff_page(const std::filesystem::path& state, const ChangesSource& source,
                                const DiffViewer& viewer, const DiffRange& range) {
  return diff_page_in(layer_folders(state, source), viewer, range).map(final_only_with(source));
}

Result<Done> write_run_diff(const std::filesystem::path& state, const ChangesSource& source,
                            const DiffViewer& viewer, int fd) {
  // Each page would load the whole list of changes again.
  if (source.final && source.layer && viewer.audience == Audience::admin) {
    return write_diff(AttemptFolder(state, *source.layer).layer(), fd);
  }
  bool after_withheld = false;
  for (std::optional<std::string> after = ""; after;) {
    const auto page = read_diff_page(state, source, viewer, {*after, max_diff_page_files});
    if (!page || !write_all(fd, diff_text(*page, after_withheld))) {
      return page ? system_failure("write the diff") : failure_of(page);
    }
    after_withheld = !page->files.empty() && page->files.back().withheld;
    after = page->next;
  }
  return Done{};
}

}  // namespace troupe
