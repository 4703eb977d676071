#include "drivers/housekeeping/leftovers.hpp"

#include <cerrno>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/folder_lock.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

bool is_absent(const fs::path& path) {
  return layers::stat_entry(path).kind == layers::Kind::absent;
}

}  // namespace

// The lock is needed because two processes that removed the same tree would make each other fail.
Result<Done> remove_from_state(const fs::path& state, const fs::path& path) {
  if (is_absent(path)) {
    return Done{};
  }
  return lock_folder(AttemptFolder::parent(state), std::chrono::minutes(10))
      .and_then([&](const Fd& /*lock*/) { return layers::remove_entry(path); });
}

std::vector<fs::path> temporary_folders(const AttemptFolder& attempt) {
  std::vector folders{attempt.home(), attempt.temporary(), attempt.own_setup()};
  std::erase_if(folders, is_absent);
  return folders;
}

bool is_over(const AttemptFolder& attempt) {
  const auto record = read_record(attempt.record(), WorkerKind::plain).value_or(std::nullopt);
  if (!record || record->end) {
    return record.has_value();
  }
  // A worker dies with its keeper, and a keeper reads its FIFO for as long as it lives.
  return record->pids.worker != 0 && !open_keeper_control(attempt.control()) && errno == ENXIO;
}

Result<Done> remove_attempt(const fs::path& state, const AttemptId& attempt) {
  return remove_from_state(state, CheckoutFolder(state, attempt.run).root).and_then([&](Done) {
    return remove_from_state(state, AttemptFolder(state, attempt).root());
  });
}

}  // namespace troupe
