#include "drivers/keeper/ranking.hpp"

#include <algorithm>

#include <fcntl.h>

#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

using Table = Ranking::Table;

// The first bytes stand for "unmeasured", one for each table. The tables follow them.
constexpr std::int64_t tables = 3;
constexpr std::int64_t table_size = 1LL << 60;
constexpr std::int64_t possible_pids = 1LL << 22;

std::int64_t unmeasured_byte(Table table) { return static_cast<std::int64_t>(table); }

std::int64_t start_of(Table table) { return (unmeasured_byte(table) + 1) * table_size; }

}  // namespace

Ranking::Ranking(const std::filesystem::path& state, pid_t keeper)
    : folder_(open_folder(state).value_or(Fd())), keeper_(keeper) {
  set_lock(F_RDLCK, 0, tables);
}

// The job is in some place at every moment, so that no other job can take itself for the first.
void Ranking::enter(Table table, std::int64_t used) {
  mark_unmeasured(table);
  set_lock(F_RDLCK, place(table, used), 1);
  set_lock(F_UNLCK, unmeasured_byte(table), 1);
}

void Ranking::mark_unmeasured(Table table) {
  set_lock(F_RDLCK, unmeasured_byte(table), 1);
  set_lock(F_UNLCK, start_of(table), table_size);
}

Rank Ranking::rank(Table table, std::int64_t used) const {
  const bool unsure = is_locked_by_another(unmeasured_byte(table), 1);
  const auto own = place(table, used);
  if (is_locked_by_another(own, start_of(table) + table_size - own)) {
    return Rank::behind;
  }
  return unsure || is_locked_by_another(unmeasured_byte(table), 1) ? Rank::unsure : Rank::first;
}

std::int64_t Ranking::place(Table table, std::int64_t used) const {
  const auto steps = table == Table::inodes ? used : used / 1024;
  return start_of(table) + (std::min(steps, (table_size / possible_pids) - 1) * possible_pids) +
         keeper_;
}

// Where a file system has no such locks, each job counts as the first.
void Ranking::set_lock(short type, std::int64_t start, std::int64_t length) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  ::fcntl(folder_.get(), F_OFD_SETLK, &range);
}

bool Ranking::is_locked_by_another(std::int64_t start, std::int64_t length) const {
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  return ::fcntl(folder_.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

}  // namespace troupe
