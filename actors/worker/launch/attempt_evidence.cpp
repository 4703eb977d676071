#include "actors/worker/launch/attempt_evidence.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "actors/worker/launch/launch.hpp"
#include "drivers/actions/action_file.hpp"
#include "drivers/attempts/exit_marker.hpp"
#include "drivers/attempts/inbox.hpp"
#include "drivers/attempts/outbox.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/sandbox/container.hpp"
#include "drivers/secrets/secret_mask.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/workspace/tree.hpp"
#include "drivers/workspace/tree_sync.hpp"
#include "drivers/workspace/workspace.hpp"

namespace troupe {
namespace {

// A stored verdict has the job's files applied, so a power loss must not tear them afterwards.
// Reading the changes puts them on the disk. If that fails, the publisher tries again.
Result<Done> sync_layer(const std::filesystem::path& layer) {
  return close_layer(layer) ? Done{} : layers::sync_tree(layer);
}

// The verdict also vouches for what later steps read, such as the outbox and a workspace that has
// no layer. A user's own folder that a job wrote to in place is not searched, since it may be huge.
Result<Done> sync_results(const Assignment& job, const AttemptFolder& folder, bool is_layered) {
  std::vector results{folder.report(), folder.outbox(), folder.conversation()};
  if (!job.spec.folder && keeps_changes(job.lineage.role)) {
    results.push_back(folder.scratch_workspace());
  }
  // Most jobs leave few of these, and even the sync of an empty one waits for the disk.
  std::erase_if(results, [](const std::filesystem::path& path) {
    const auto found = layers::stat_entry(path);
    return found.kind == layers::Kind::folder ? names_in(path).value_or(Names{}).empty()
                                              : found.size == 0;
  });
  return layers::sync_trees(results).and_then([&](Done) {
    const bool wrote_in_checkout = job.spec.hosted && job.spec.folder && !is_layered &&
                                   keeps_changes(job.lineage.role) && !job.spec.checks;
    const auto begun_at = layers::stat_entry(folder.prompt()).mtime;
    return wrote_in_checkout ? layers::sync_tree(*job.spec.folder, begun_at) : Done{};
  });
}

// Podman removes a container that has ended, unless Podman was killed itself. The verdict stands
// either way.
void clear_container(const AttemptId& attempt, const Host& host) {
  const auto name = container_name(attempt);
  if (const auto removed = remove_container(host, name); !removed) {
    spdlog::warn("the container {} may be left: {}", name, removed.error().message);
  }
}

Result<std::optional<std::string>> find_question(const AttemptFolder& folder, const RunSpec& spec) {
  return read_outbox_files(folder).map([&](const Outbox& outbox) {
    std::optional<std::string> all;
    for (const auto& file : outbox.actions.first) {
      const auto question = question_in(file.bytes.value_or(""));
      if (question && all.value_or("").size() + question->size() <= max_message_bytes) {
        all = (all ? *all + "\n\n" : "") + *question;
      }
    }
    return all ? std::optional(SecretMask(granted_secrets(spec)).masked(*all)) : all;
  });
}

}  // namespace

Result<Evidence> collect_evidence(const Assignment& job, const std::filesystem::path& state,
                                  const Host& host, Evidence evidence) {
  const AttemptFolder folder(state, job.attempt);
  const auto& record = evidence.record;
  if (job.spec.image && (record.sandboxed || !record.end)) {
    clear_container(job.attempt, host);
  }
  if (!record.end) {
    mask_file(folder.report(), granted_secrets(job.spec));
  }
  if (job.kind == WorkerKind::agent) {
    mask_file(folder.conversation(), granted_secrets(job.spec));
  }
  if (job.kind == WorkerKind::agent || !job.messages.empty()) {
    evidence.briefing = read_briefing(folder);
  }
  if (record.is_skipped()) {
    drop_family_files(job, evidence, state);
    return evidence;
  }
  evidence.layered = keeps_changes(job.lineage.role) && !job.spec.checks &&
                     ::access(folder.layer().c_str(), F_OK) == 0;
  if (const auto synced = evidence.layered ? sync_layer(folder.layer()) : Done{}; !synced) {
    return failure_of(synced);
  }
  if (const auto synced = sync_results(job, folder, evidence.layered); !synced) {
    return failure_of(synced);
  }
  auto marker = read_marker(folder.marker());
  if (!marker) {
    return failure_of(marker);
  }
  evidence.marker = std::move(*marker);
  evidence.mounts_advice = read_regular_file(folder.mounts_advice(), 16UL << 10).value_or("");
  evidence.has_outbox = !is_outbox_empty(folder);
  if (evidence.has_outbox && job.lineage.role == Role::root && takes_messages(job.spec)) {
    auto question = find_question(folder, job.spec);
    if (!question) {
      return failure_of(question);
    }
    evidence.question = std::move(*question);
  }
  drop_family_files(job, evidence, state);
  return evidence;
}

}  // namespace troupe
