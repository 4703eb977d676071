#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include <sys/stat.h>

#include "drivers/keeper/keeper_protocol.hpp"
#include "helpers/keeper/guard.hpp"
#include "helpers/keeper/streams.hpp"
#include "helpers/keeper/watch.hpp"

namespace troupe {

// Runs one worker to its end, and records that end. It needs no node.
class Keeper {
 public:
  explicit Keeper(KeeperPlan plan);

  // Notes that the attempt began, then starts the worker. After a failure nothing has begun.
  Result<Done> begin();

  // Returns once no descendant is left and the end is recorded.
  void run_to_end();

 private:
  Result<std::vector<Fd>> open_streams();
  Result<Fd> open_log(ChildPipe& inlet, const std::filesystem::path& file);
  Result<Fd> start_gateway();
  bool hold_lifeline();
  void await_events();
  void on_report(std::string_view line);
  void on_when_ended(const RunnerReport& report);
  void on_mcp_tried(const RunnerReport& report);
  void on_meter(std::string_view line);
  void read_stop_requests();
  void stop(StopCause cause);
  void look_at_heartbeat();
  void look_at_usage();
  [[nodiscard]] Processes job_processes() const;
  bool reap();
  void on_child_ended(int wait_status);
  void signal_tree(Watch::Order order);
  [[nodiscard]] bool is_spared(pid_t pid, Watch::Order order) const;
  void finish(const Guard::Remains& remains = {});
  void save();

  KeeperPlan plan_;
  Watch watch_;
  Guard guard_{plan_, [this] { return job_processes(); }};
  KeeperRecord record_;
  std::optional<RecordFile> file_;
  Fd signals_;
  Fd control_{keeper_fd::control};
  Fd lifeline_;
  Fd tether_;  // runner_fd::tether explains this pipe.
  ChildPipe stdout_;
  ChildPipe stderr_;
  ChildPipe reports_;
  ChildPipe meters_;
  std::vector<MaskedLog> logs_;
  pid_t child_ = 0;  // This is the worker, or what wraps it. Both pids are 0 once reaped.
  pid_t gateway_ = 0;
  bool runner_started_ = false;
  bool when_has_ended_ = false;
  bool job_has_ended_ = false;  // Its sandbox may still be coming down.
  std::optional<Refusal> refusal_;
  timespec last_beat_{};
};

}  // namespace troupe
