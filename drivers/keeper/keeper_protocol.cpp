#include "drivers/keeper/keeper_protocol.hpp"

#include <cerrno>

#include <fcntl.h>

#include "drivers/helper_json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/resources_json.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(KeeperPlan, folder, kind, worker, has_runner,
                                                in_container, sandbox_options, gateway,
                                                gateway_plan, input, stdout_log, stderr_log,
                                                max_output_bytes, overflow, secrets, timeout,
                                                silence, heartbeat, output_is_life, lifeline,
                                                limits, state, in_place, original)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pids, worker, keeper)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Refusal, reason, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AgentReport, result, message, signal,
                                                messages_taken)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(WhenStop, exit_code, signal, errors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunnerReport, launch_error, wait_status, all_ended,
                                                agent, when_passed, when, mcp_tried, mcp_failure,
                                                evicted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Overuse, resource, used, limit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(WorkerEnd, at, refusal, stopped, exit_code, signal,
                                                left_running, output_lost, overuse)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(KeeperRecord, kind, pids, sandboxed, agent, meter,
                                                end, when)

namespace {

constexpr std::size_t record_size = 4096;

void halve(auto& sequence) { sequence.resize(sequence.size() / 2); }

// Messages and hosts are the only parts without a bound, and give way until the record fits.
std::string page_of(KeeperRecord record) {
  auto text = to_text(Json(record));
  while (text.size() >= record_size) {
    halve(record.agent.message);
    if (record.when) {
      halve(record.when->errors);
    }
    if (record.meter) {
      halve(record.meter->message);
      halve(record.meter->refused_hosts);
      halve(record.meter->reached_hosts);
      halve(record.meter->waiting);
      halve(record.meter->refusal);
      if (record.meter->failure) {
        halve(record.meter->failure->message);
      }
    }
    if (record.end && record.end->refusal) {
      halve(record.end->refusal->message);
    }
    text = to_text(Json(record));
  }
  text.resize(record_size - 1, ' ');
  return text + '\n';
}

}  // namespace

// A plan is MessagePack, since arguments and variables are bytes and need not be UTF-8.
std::string encode_plan(const KeeperPlan& plan) {
  std::string bytes;
  Json::to_msgpack(Json(plan), bytes);
  return bytes;
}

std::optional<KeeperPlan> decode_plan(std::string_view bytes) {
  try {
    return Json::from_msgpack(bytes).get<KeeperPlan>();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

Fd open_keeper_control(const std::filesystem::path& fifo) {
  return Fd(::open(fifo.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW));
}

bool tell_keeper(const RunnerReport& report) {
  return write_all(runner_fd::report, to_text(Json(report)) + '\n');
}

std::optional<RunnerReport> decode_report(std::string_view line) {
  return from_text<RunnerReport>(line);
}

Result<RecordFile> RecordFile::create(const std::filesystem::path& file,
                                      const KeeperRecord& first) {
  Fd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!fd) {
    return system_failure("create " + file.string());
  }
  RecordFile created(std::move(fd));
  auto written = created.write(first);
  if (written && first.end) {
    written = created.sync();
  }
  if (!written) {
    ::unlink(file.c_str());
    return failure_of(written);
  }
  return created;
}

Result<Done> RecordFile::write(const KeeperRecord& record) const {
  if (::lseek(fd_.get(), 0, SEEK_SET) != 0 || !write_all(fd_.get(), page_of(record))) {
    return system_failure("write the attempt's process.json");
  }
  return Done{};
}

Result<Done> RecordFile::sync() const {
  if (::fdatasync(fd_.get()) != 0) {
    return system_failure("write the attempt's process.json");
  }
  return Done{};
}

Result<std::optional<KeeperRecord>> read_record(const std::filesystem::path& file,
                                                WorkerKind kind) {
  const auto text = read_regular_file(file, record_size);
  if (!text && errno != ENOENT && errno != EINVAL && errno != ELOOP) {
    return system_failure("read " + file.string());
  }
  // A keeper that left the record empty was killed before it started anything.
  if (text ? text->empty() : errno == ENOENT) {
    return std::optional<KeeperRecord>();
  }
  return from_text<KeeperRecord>(text.value_or("")).value_or(KeeperRecord{.kind = kind});
}

}  // namespace troupe
