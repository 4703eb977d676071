#pragma once

#include <cstdint>
#include <filesystem>

#include "drivers/keeper/gauge.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe {

// Lets the keepers of one state folder find out which job uses most of a resource, with no node.
// Each keeper locks one byte of that folder, at an offset that grows with its job's use. Such locks
// need no room on a full disk, and vanish with their keeper.
class Ranking {
 public:
  enum class Table : std::uint8_t { memory, disk, inodes };

  // The job starts out as unmeasured in every table. `keeper` breaks ties.
  Ranking(const std::filesystem::path& state, pid_t keeper);

  void enter(Table table, std::int64_t used);
  void mark_unmeasured(Table table);

  [[nodiscard]] Rank rank(Table table, std::int64_t used) const;

 private:
  [[nodiscard]] std::int64_t place(Table table, std::int64_t used) const;
  void set_lock(short type, std::int64_t start, std::int64_t length);
  [[nodiscard]] bool is_locked_by_another(std::int64_t start, std::int64_t length) const;

  Fd folder_;
  pid_t keeper_;
};

}  // namespace troupe
