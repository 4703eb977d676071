#pragma once

#include <optional>
#include <vector>

#include <sys/stat.h>

#include "drivers/posix/fd.hpp"
#include "drivers/posix/line_splitter.hpp"
#include "drivers/runtime/keeper/capped_log.hpp"
#include "drivers/runtime/keeper/watch.hpp"
#include "drivers/runtime/keeper_protocol.hpp"
#include "drivers/runtime/secret_mask.hpp"

namespace troupe {

// Runs one worker to its end, and records that end. It needs no node.
class Keeper {
 public:
  explicit Keeper(KeeperPlan plan);

  // Notes that the attempt began, then starts the worker. After a failure nothing has begun.
  Result<Done> begin();

  // Returns once no descendant is left and the end is recorded.
  void see_through();

 private:
  struct Output {
    Fd pipe;
    SecretMask mask;
    CappedLog log;
  };

  Result<std::vector<Fd>> open_streams();
  void await_events();
  bool copy_output(Output& output);
  bool read_reports();
  void read_stop_requests();
  void look_at_heartbeat();
  bool reap();
  void finish(WorkerEnd end);
  void save();

  KeeperPlan plan_;
  Watch watch_;
  KeeperRecord record_;
  std::optional<RecordFile> file_;
  std::vector<Output> outputs_;
  Fd signals_;
  Fd control_{keeper_fd::control};
  Fd reports_;
  LineSplitter report_lines_;
  timespec last_beat_{};
};

}  // namespace troupe
