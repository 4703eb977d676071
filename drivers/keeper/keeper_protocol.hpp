#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/posix/child.hpp"
#include "drivers/posix/fd.hpp"
#include "messages/evidence.hpp"

// Defines what passes between the node, the keeper and the runner. A keeper may outlive an upgrade
// of the node, so a record must stay readable: add fields, and rename none.
namespace troupe {

// The keeper's descriptors. It closes 1 and 2 once it has begun, or first says there why it cannot.
namespace keeper_fd {
constexpr int plan = 0;
constexpr int lock = 3;
constexpr int control = 4;
}  // namespace keeper_fd

namespace runner_fd {
constexpr int report = 3;  // Each line is a RunnerReport. An empty one is a sign of life.
constexpr int gateway = 4;
constexpr int sandbox_options = 5;  // In a container, this holds the job's variables instead.
constexpr int tether = 6;           // A container's runner ends when the keeper closes this pipe.
}  // namespace runner_fd

// The runner's first report is empty, and says that it has started.
struct RunnerReport {
  std::optional<std::string> launch_error;
  std::optional<int> wait_status;  // Only a worker that is no agent has this.
  bool all_ended = false;          // That worker's descendants have ended too.
  std::optional<AgentReport> agent;
  bool when_passed = false;  // The run's `when` has exited with 0, and the worker starts next.
  std::optional<WhenStop> when;
  bool mcp_tried = false;  // The MCP servers were tried. The agent starts next, unless one failed.
  std::optional<std::string> mcp_failure;
  bool evicted = false;  // The sandbox that an exec joined has ended.
};

// Says what a full log leaves out.
enum class Overflow : std::uint8_t {
  drop_middle,
  drop_end,  // Such a log is a result, so it is synced before the end is recorded.
};

struct KeeperPlan {
  std::filesystem::path folder;
  WorkerKind kind = WorkerKind::plain;
  Program worker;  // This may also be the runner, bubblewrap or Podman, which start the worker.
  bool has_runner = false;
  bool in_container = false;
  std::optional<std::string> sandbox_options;  // Each option ends in NUL.
  std::optional<Program> gateway;
  std::string gateway_plan;
  std::filesystem::path input = "/dev/null";
  std::filesystem::path stdout_log;
  std::filesystem::path stderr_log;
  std::int64_t max_output_bytes = 0;
  Overflow overflow = Overflow::drop_middle;
  std::vector<std::string> secrets;  // These are masked in the logs.
  std::optional<Duration> timeout;
  std::optional<Duration> silence;
  std::optional<std::filesystem::path> heartbeat;
  bool output_is_life = true;
  // The work is cancelled when the keeper that reads this FIFO ends.
  std::optional<std::filesystem::path> lifeline;
  ResourceLimits limits;
  std::filesystem::path state;
  std::optional<std::filesystem::path> in_place;  // The job works directly in this folder.
  std::optional<std::filesystem::path> original;  // The job's layer is a copy of this folder.
};

std::string encode_plan(const KeeperPlan& plan);
std::optional<KeeperPlan> decode_plan(std::string_view bytes);

// Opens the writing end of a keeper's FIFO. That fails with ENXIO once the keeper has recorded the
// end, or has gone.
Fd open_keeper_control(const std::filesystem::path& fifo);

bool tell_keeper(const RunnerReport& report);
std::optional<RunnerReport> decode_report(std::string_view line);

// process.json always fills one page and is overwritten in place. So a kill cannot tear it, and a
// disk that has filled up since the start cannot keep the end from being recorded.
class RecordFile {
 public:
  // A record that has an end from the start is synced.
  static Result<RecordFile> create(const std::filesystem::path& file, const KeeperRecord& first);

  [[nodiscard]] Result<Done> write(const KeeperRecord& record) const;
  [[nodiscard]] Result<Done> sync() const;

 private:
  explicit RecordFile(Fd fd) : fd_(std::move(fd)) {}

  Fd fd_;
};

// Returns nothing where no keeper began. A record that cannot be parsed reads as a blank one of
// `kind`.
Result<std::optional<KeeperRecord>> read_record(const std::filesystem::path& file, WorkerKind kind);

}  // namespace troupe
