#include "helpers/keeper/guard.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include <sys/resource.h>

#include "drivers/posix/files.hpp"
#include "drivers/state/caches.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Table = Ranking::Table;

constexpr Duration first_pause = 20ms;  // A shorter job costs no look at all.
constexpr Duration relief_timeout = 3s;
constexpr std::int64_t mebibyte = 1 << 20;

// Counts the threads of the runner, and of bubblewrap or troupe-enter, which are not the job's.
std::int64_t helper_threads(const KeeperPlan& plan) {
  if (!plan.has_runner) {
    return 0;
  }
  return (plan.sandbox_options && !plan.in_container) || plan.lifeline ? 2 : 1;
}

}  // namespace

Guard::Guard(const KeeperPlan& plan, std::function<Processes()> list_job)
    : plan_(plan),
      list_job_(std::move(list_job)),
      files_(job_files_from_now(AttemptFolder(plan.folder), plan.in_place)),
      ranking_(plan.state, ::getpid()),
      processes_({Resource::processes, plan.limits.processes, 20}),
      memory_({Resource::memory, plan.limits.memory, 8 * mebibyte, 2s}),
      disk_cap_({Resource::disk, plan.limits.disk, 4 * mebibyte}),
      disk_({Resource::disk, std::nullopt, 4 * mebibyte, 10s}),
      inodes_({Resource::disk, std::nullopt, 200, 10s}),
      first_room_(disk_room(plan.state)),
      next_look_(Gauge::Time::clock::now() + first_pause) {}

std::optional<Overuse> Guard::look() {
  if (Gauge::Time::clock::now() < next_look_) {
    return std::nullopt;
  }
  // Nothing but the keeper stops root's fork bomb, so root's keeper must get the processor from it.
  // The keeper's children have started by now, and do not inherit this.
  if (!std::exchange(has_looked_, true) && ::geteuid() == 0) {
    ::setpriority(PRIO_PROCESS, 0, PRIO_MIN);
  }
  auto overuse = look_at_processes();
  overuse = overuse ? overuse : look_at_memory();
  overuse = overuse ? overuse : look_at_disk();
  const auto pause = std::min(
      {processes_.pause(), memory_.pause(), disk_cap_.pause(), disk_.pause(), inodes_.pause()});
  next_look_ = overuse ? Gauge::Time::max() : Gauge::Time::clock::now() + (walk_ ? 0ms : pause);
  return overuse;
}

std::optional<Overuse> Guard::look_at_processes() {
  constexpr std::int64_t possible_threads = 1 << 22;
  const auto threads = threads_on_machine();
  const Room room{.total = possible_threads, .free = possible_threads - threads.value_or(0)};
  if (!processes_.wants_measuring(room, Gauge::Time::clock::now()) ||
      (threads && !processes_.exceeds_cap(*threads))) {
    return std::nullopt;
  }
  processes_.begin_measuring(Gauge::Time::clock::now());
  const auto used = threads_of(list_job_()) - helper_threads(plan_);
  processes_.measured(used, Gauge::Time::clock::now());
  return processes_.verdict(room, Rank::behind, Gauge::Time::clock::now());
}

std::optional<Overuse> Guard::look_at_memory() {
  if (!wants_measuring(memory_, Table::memory, memory_room())) {
    return std::nullopt;
  }
  memory_.begin_measuring(Gauge::Time::clock::now());
  auto used = memory_of(list_job_());
  // Shared pages count too often when processes end during a measurement, so an excess is checked.
  if (memory_.exceeds_cap(used)) {
    used = std::min(used, memory_of(list_job_()));
  }
  return judge(memory_, Table::memory, used);
}

std::optional<Overuse> Guard::look_at_disk() {
  if (!walk_) {
    const auto room = disk_room(plan_.state);
    const std::array wanted{
        disk_cap_.wants_measuring({.total = room.bytes.total, .free = room.bytes.free},
                                  Gauge::Time::clock::now()),
        wants_measuring(disk_, Table::disk, room.bytes),
        wants_measuring(inodes_, Table::inodes, room.inodes)};
    if (std::ranges::count(wanted, true) == 0) {
      return std::nullopt;
    }
    for (Gauge* gauge : {&disk_cap_, &disk_, &inodes_}) {
      gauge->begin_measuring(Gauge::Time::clock::now());
    }
    walk_.emplace(files_, list_job_());
  }
  if (!walk_->advance() && !disk_cap_.exceeds_cap(walk_->so_far().bytes)) {
    return std::nullopt;
  }
  return judge_disk(std::exchange(walk_, std::nullopt)->so_far());
}

std::optional<Overuse> Guard::judge_disk(const DiskUsage& usage) {
  free_idle_caches(plan_.state);  // No job is ended for room that a cache takes.
  awaits_ranks_ = false;
  disk_cap_.measured(usage.bytes, Gauge::Time::clock::now());
  const auto for_cap = disk_cap_.verdict({}, Rank::behind, Gauge::Time::clock::now());
  const auto for_bytes = judge(disk_, Table::disk, usage.bytes_by_state);
  const auto for_inodes = judge(inodes_, Table::inodes, usage.inodes_by_state);
  if (!for_cap && !for_bytes && !for_inodes) {
    return std::nullopt;
  }
  disk_overuse_ = for_cap.value_or(Overuse{Resource::disk, usage.bytes_by_state, std::nullopt});
  return disk_overuse_;
}

bool Guard::wants_measuring(Gauge& gauge, Table table, const Room& room) {
  if (!room.is_low()) {
    ranking_.mark_unmeasured(table);  // The job's place would be out of date by the next shortage.
  }
  return gauge.wants_measuring(room, Gauge::Time::clock::now());
}

// The room is read after the rank, since a job leaves the ranking only after it has made room.
std::optional<Overuse> Guard::judge(Gauge& gauge, Table table, std::int64_t used) {
  gauge.measured(used, Gauge::Time::clock::now());
  ranking_.enter(table, used);
  const auto rank = ranking_.rank(table, used);
  const auto room = room_for(table);
  const auto overuse = gauge.verdict(room, rank, Gauge::Time::clock::now());
  awaits_ranks_ = awaits_ranks_ || (rank == Rank::unsure && gauge.would_relieve(room));
  if (overuse && room.is_short()) {
    ended_for_ = table;
  }
  return overuse;
}

Room Guard::room_for(Table table) const {
  if (table == Table::memory) {
    return memory_room();
  }
  const auto room = disk_room(plan_.state);
  return table == Table::disk ? room.bytes : room.inodes;
}

void Guard::judge_remains() {
  const auto is_in_doubt = [&] {
    const auto room = disk_room(plan_.state);
    disk_.wants_measuring(
        room.bytes, Gauge::Time::clock::now());  // These two start the wait for other jobs' ranks.
    inodes_.wants_measuring(room.inodes, Gauge::Time::clock::now());
    return plan_.limits.disk || room.bytes.is_short() || room.inodes.is_short();
  };
  while (!disk_overuse_ && is_in_doubt()) {
    if (judge_disk(DiskWalk(files_, Processes{}).complete()) || !awaits_ranks_) {
      break;
    }
    std::this_thread::sleep_for(first_pause);
  }
}

// A job that has completed grows no more. So it answers for a shortage only if it took most of what
// the disk has lost since it began, and left so little that its last writes may have failed.
bool Guard::has_exhausted(const DiskRoom& room, const DiskUsage& usage) const {
  const auto exhausted = [](const Room& first, const Room& last, std::int64_t used) {
    return last.free < last.floor / 2 && used > (first.free - last.free) / 2;
  };
  return exhausted(first_room_.bytes, room.bytes, usage.bytes_by_state) ||
         exhausted(first_room_.inodes, room.inodes, usage.inodes_by_state);
}

Guard::Remains Guard::look_at_remains(bool has_completed) {
  judge_remains();
  if (!disk_overuse_) {
    return {};
  }
  // A folder that cannot be removed stays until its run is pruned.
  static_cast<void>(remove_tree(files_.attempt.temporary()));
  static_cast<void>(remove_tree(files_.attempt.home()));
  const auto usage = DiskWalk(files_, Processes{}).complete();
  const bool is_for_shortage = ended_for_ && ended_for_ != Table::memory;
  const auto room = is_for_shortage ? disk_room(plan_.state) : DiskRoom{};
  if (has_completed && !disk_overuse_->limit && !has_exhausted(room, usage)) {
    return {};
  }
  return {disk_overuse_,
          delete_excess(files_, plan_.original, excess_of(usage, plan_.limits.disk, room))};
}

void Guard::await_relief() {
  const auto deadline = Gauge::Time::clock::now() + relief_timeout;
  while (ended_for_ && room_for(*ended_for_).is_short() && Gauge::Time::clock::now() < deadline) {
    std::this_thread::sleep_for(first_pause);
  }
}

}  // namespace troupe
