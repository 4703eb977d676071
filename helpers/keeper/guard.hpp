#pragma once

#include <functional>
#include <optional>

#include "drivers/keeper/disk_usage.hpp"
#include "drivers/keeper/gauge.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/keeper/ranking.hpp"
#include "helpers/keeper/excess.hpp"

namespace troupe {

// Watches a job's use of memory, disk and processes, against its caps and the machine's room.
class Guard {
 public:
  // `list_job` returns the job's processes, and the helpers that lie between it and the keeper.
  Guard(const KeeperPlan& plan, std::function<Processes()> list_job);

  // Returns what the job has to end for. It costs nothing before `next_look`.
  std::optional<Overuse> look();
  [[nodiscard]] Gauge::Time next_look() const { return next_look_; }

  struct Remains {
    std::optional<Overuse> overuse;
    std::string deleted;  // This has a line for each file or folder of the job's work that is gone.
  };

  // Looks at the disk once more after the job has ended, which it may have done for lack of room.
  // Frees as much of the job's files as is needed if they were too much, now or earlier.
  Remains look_at_remains(bool has_completed);

  // Keeps the rank of a job that was ended until the machine shows the room that it gave back.
  // Otherwise the next job in rank would be ended for the same shortage.
  void await_relief();

 private:
  std::optional<Overuse> look_at_processes();
  std::optional<Overuse> look_at_memory();
  std::optional<Overuse> look_at_disk();
  std::optional<Overuse> judge_disk(const DiskUsage& usage);
  void judge_remains();
  [[nodiscard]] bool has_exhausted(const DiskRoom& room, const DiskUsage& usage) const;
  bool wants_measuring(Gauge& gauge, Ranking::Table table, const Room& room);
  std::optional<Overuse> judge(Gauge& gauge, Ranking::Table table, std::int64_t used);
  [[nodiscard]] Room room_for(Ranking::Table table) const;

  const KeeperPlan& plan_;
  std::function<Processes()> list_job_;
  JobFiles files_;
  Ranking ranking_;
  Gauge processes_;
  Gauge memory_;
  Gauge disk_cap_;  // This gauge covers any disk, and the next two cover the state's disk.
  Gauge disk_;
  Gauge inodes_;
  std::optional<DiskWalk> walk_;
  DiskRoom first_room_;  // The disk had this room when the job began.
  std::optional<Overuse> disk_overuse_;
  std::optional<Ranking::Table> ended_for_;  // The shortage that the job was ended for.
  bool awaits_ranks_ = false;
  bool has_looked_ = false;
  Gauge::Time next_look_;
};

}  // namespace troupe
