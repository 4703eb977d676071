// Writes and removes the files that pass from one run of a family to the next.

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/worker/launch/job_layout.hpp"
#include "actors/worker/launch/launch.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/workspace/contents.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

bool works_in_place(const LaunchContext& context) {
  return context.job.spec.folder && !context.job.spec.review &&
         (context.config.sandbox == Sandbox::none || !context.driver.starts_process);
}

// Only a review needs the baseline, so the run goes on if it cannot be taken.
void note_start(const LaunchContext& context, const AttemptFolder& first) {
  const auto noted = note_baseline({.folder = context.workspace,
                                    .layer = first.baseline(),
                                    .git = context.host.find_executable("git", "/"),
                                    .hidden = hidden_paths(context)});
  if (!noted) {
    spdlog::warn("run={} has no baseline for a review: {}", context.job.attempt.run.text,
                 noted.error().message);
    static_cast<void>(remove_tree(first.baseline()));
  }
}

// A job that works in the checkout itself has its changes read against this baseline. The baseline
// also keeps the checkout from being reused.
Result<Done> note_checkout(const LaunchContext& context) {
  const auto& job = context.job;
  if (!job.spec.hosted || !works_in_place(context)) {
    return Done{};
  }
  return note_baseline({.folder = context.workspace,
                        .layer = CheckoutFolder(context.config.state, job.lineage.root).baseline(),
                        .target = ChangeTarget::forge,
                        .git = context.host.find_executable("git", "/")});
}

Result<Done> begin_family(const LaunchContext& context) {
  const auto& job = context.job;
  const AttemptFolder first(context.config.state, job.first);
  const bool has_begun = job.attempt != job.first && is_there(first.snapshot());
  if (has_begun || (!job.spec.folder && !job.spec.skills_dir)) {
    return Done{};
  }
  return make_folder(first.root()).and_then([&](Done) {
    if (works_in_place(context) && !context.config.loop.rules.empty()) {
      note_start(context, first);
    }
    return store_snapshot(first.snapshot(), context.snapshot);
  });
}

Result<Done> write_family_diff(const LaunchContext& context, const AttemptFolder& base, int fd) {
  const auto& job = context.job;
  const AttemptFolder first(context.config.state, job.first);
  const auto draft = read_regular_file(
      CheckoutFolder(context.config.state, job.lineage.root).draft_diff(), SIZE_MAX);
  if (draft && !write_all(fd, *draft)) {
    return system_failure("write the diff");
  }
  if (is_there(base.layer())) {
    return write_diff_so_far(base.layer(), fd);
  }
  const auto git = context.host.find_executable("git", "/");
  const auto scratch = context.folder.root() / "diffing";
  if (!job.spec.folder) {
    return write_diff_in_place(base.scratch_workspace(), std::nullopt, scratch, git, fd);
  }
  if (is_there(first.baseline())) {
    return write_diff_in_place(context.workspace, first.baseline(), scratch, git, fd);
  }
  const auto given = read_regular_file(first.diff(), std::string::npos);
  if (!write_all(fd, given.value_or("# There is no diff. Find the changes in the folder.\n"))) {
    return system_failure("write the diff");
  }
  return Done{};
}

Result<Done> copy_from_base(const LaunchContext& context, const AttemptFolder& base) {
  const auto role = context.job.lineage.role;
  if (!context.job.spec.folder) {
    if (auto copied =
            inherit_workspace(base.scratch_workspace(), context.workspace, purpose_of(role));
        !copied) {
      return copied;
    }
  }
  if (!reads_the_diff(role)) {
    return Done{};
  }
  const auto file = context.folder.diff();
  const Fd fd(::open(file.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  return fd ? write_family_diff(context, base, fd.get()) : system_failure("write " + file.string());
}

}  // namespace

Result<Done> write_family_files(const LaunchContext& context) {
  if (auto noted = note_checkout(context); !noted) {
    return noted;
  }
  if (context.base) {
    return (context.job.family_context ? Done{} : begin_family(context)).and_then([&](Done) {
      return copy_from_base(context, *context.base);
    });
  }
  if (const auto& review = context.job.spec.review) {
    const auto fill = [&](int fd) { return write_all(fd, review->diff); };
    return begin_family(context).and_then([&](Done) {
      return layers::write_whole(AttemptFolder(context.config.state, context.job.first).diff(),
                                 fill);
    });
  }
  return begin_family(context);
}

void drop_family_files(const Assignment& job, const Evidence& evidence, const fs::path& state) {
  const auto& end = evidence.record.end;
  const bool is_last = (end && end->exit_code == 0) || job.tries >= job.max_attempts;
  const bool is_skipped = evidence.record.is_skipped();
  if (!keeps_changes(job.lineage.role) || job.spec.checks || is_skipped) {
    const AttemptFolder folder(state, job.attempt);
    static_cast<void>(job.spec.folder ? discard_layer(folder.layer())
                                      : remove_tree(folder.scratch_workspace()));
  }
  const bool nothing_follows =
      is_skipped || (is_last && !evidence.has_outbox && job.spec.loop.empty());
  if (job.lineage.role == Role::root && job.spec.folder && nothing_follows) {
    static_cast<void>(remove_tree(AttemptFolder(state, job.first).baseline()));
  }
}

}  // namespace troupe
