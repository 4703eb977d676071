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

// The runner writes an AgentReport a line here. An empty line is only a sign of life.
constexpr int agent_report_fd = 3;

struct KeeperPlan {
  std::filesystem::path folder;
  WorkerKind kind = WorkerKind::plain;
  Program worker;
  std::filesystem::path input = "/dev/null";
  std::filesystem::path stdout_log;
  std::filesystem::path stderr_log;
  std::int64_t max_output_bytes = 0;
  std::vector<std::string> secrets;  // To mask in the logs.
  std::optional<Duration> timeout;
  std::optional<Duration> silence;
  std::optional<std::filesystem::path> heartbeat;
  bool output_is_life = true;
};

std::string encode_plan(const KeeperPlan& plan);
std::optional<KeeperPlan> decode_plan(std::string_view bytes);

std::string encode_report(const AgentReport& report);
std::optional<AgentReport> decode_report(std::string_view line);

// process.json always fills one page and is overwritten in place. So a kill cannot tear it, and a
// disk that has filled up since the start cannot keep the end from being recorded.
class RecordFile {
 public:
  static Result<RecordFile> create(const std::filesystem::path& file, const KeeperRecord& first);

  // A record with an end is synced.
  [[nodiscard]] Result<Done> write(const KeeperRecord& record) const;

 private:
  explicit RecordFile(Fd fd) : fd_(std::move(fd)) {}

  Fd fd_;
};

// None where no keeper began. One that cannot be understood comes back blank, as of `kind`.
Result<std::optional<KeeperRecord>> read_record(const std::filesystem::path& file, WorkerKind kind);

}  // namespace troupe
