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

// What passes between the node, the keeper and the runner. A keeper may outlive an upgrade of the
// node, so a record must stay readable: add fields, and rename none.
namespace troupe {

// The keeper's descriptors. It closes 1 and 2 once it has begun, or first says there why it cannot.
namespace keeper_fd {
constexpr int plan = 0;
constexpr int lock = 3;
constexpr int control = 4;
}  // namespace keeper_fd

namespace runner_fd {
constexpr int report = 3;  // A RunnerReport a line. An empty line is only a sign of life.
constexpr int gateway = 4;
constexpr int sandbox_options = 5;  // For bubblewrap. In a container, the job's variables.
constexpr int tether = 6;           // A container's. The runner ends when the keeper lets go.
}  // namespace runner_fd

// The first is empty, and says that the runner has started.
struct RunnerReport {
  std::optional<std::string> launch_error;
  std::optional<int> wait_status;  // Of a worker that is no agent.
  bool all_ended = false;          // That worker's descendants too.
  std::optional<AgentReport> agent;
  bool when_passed = false;  // The run's `when` has exited with 0, and the worker starts next.
  std::optional<WhenStop> when;
  bool evicted = false;  // The sandbox that an exec joined has ended.
};

// What a full log leaves out.
enum class Overflow : std::uint8_t {
  drop_middle,
  drop_end,  // For a log that is a result. It is synced before the end is recorded.
};

struct KeeperPlan {
  std::filesystem::path folder;
  WorkerKind kind = WorkerKind::plain;
  Program worker;  // Or the runner that starts it, or bubblewrap, or Podman.
  bool has_runner = false;
  bool in_container = false;
  std::optional<std::string> sandbox_options;  // Each ends in NUL.
  std::optional<Program> gateway;
  std::string gateway_plan;
  std::filesystem::path input = "/dev/null";
  std::filesystem::path stdout_log;
  std::filesystem::path stderr_log;
  std::int64_t max_output_bytes = 0;
  Overflow overflow = Overflow::drop_middle;
  std::vector<std::string> secrets;  // To mask in the logs.
  std::optional<Duration> timeout;
  std::optional<Duration> silence;
  std::optional<std::filesystem::path> heartbeat;
  bool output_is_life = true;
  std::optional<std::filesystem::path> lifeline;  // Another keeper's FIFO. Its end is a cancel.
  ResourceLimits limits;
  std::filesystem::path state;
  std::optional<std::filesystem::path>
      in_place;  // The user's folder, if the job works right in it.
  std::optional<std::filesystem::path> original;  // The job's layer is a copy of this folder.
};

std::string encode_plan(const KeeperPlan& plan);
std::optional<KeeperPlan> decode_plan(std::string_view bytes);

// The writing end of a keeper's FIFO. Fails with ENXIO once it has recorded the end, or has gone.
Fd open_keeper_control(const std::filesystem::path& fifo);

bool tell_keeper(const RunnerReport& report);
std::optional<RunnerReport> decode_report(std::string_view line);

// process.json always fills one page and is overwritten in place. So a kill cannot tear it, and a
// disk that has filled up since the start cannot keep the end from being recorded.
class RecordFile {
 public:
  // One that has an end from the start is synced.
  static Result<RecordFile> create(const std::filesystem::path& file, const KeeperRecord& first);

  [[nodiscard]] Result<Done> write(const KeeperRecord& record) const;
  [[nodiscard]] Result<Done> sync() const;

 private:
  explicit RecordFile(Fd fd) : fd_(std::move(fd)) {}

  Fd fd_;
};

// None where no keeper began. One that cannot be understood comes back blank, as of `kind`.
Result<std::optional<KeeperRecord>> read_record(const std::filesystem::path& file, WorkerKind kind);

}  // namespace troupe
