#include <array>
#include <thread>

#include <fmt/core.h>

#include "app/api/client.hpp"
#include "app/api/stream_json.hpp"
#include "app/cli/history.hpp"
#include "app/cli/output.hpp"
#include "drivers/attempts/logs.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/posix/printable.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

// Follows one output stream of an attempt, on whichever node it is.
class LogTail {
 public:
  LogTail(const History& history, AttemptId attempt, int stream)
      : history_(history), attempt_(std::move(attempt)), stream_(stream) {}

  [[nodiscard]] const char* name() const { return stream_ == STDOUT_FILENO ? "stdout" : "stderr"; }

  Result<Done> read_new_output(const RunRecord& run,
                               const std::function<void(const std::string&)>& take) {
    for (;;) {
      const auto piece = next_piece(run);
      if (!piece) {
        return failure_of(piece);
      }
      offset_ = piece->next;
      if (piece->skipped) {
        tell("[troupe: the log is full, and part of it was left out]");
      } else if (piece->bytes.empty()) {
        return Done{};
      }
      take(piece->bytes);
    }
  }

  // Copies new output to the same stream of this program.
  Result<Done> copy_new_output(const RunRecord& run) {
    return read_new_output(run, [&, terminal = ::isatty(stream_) != 0](const std::string& bytes) {
      write_all(stream_, terminal ? printable(bytes) : bytes);
    });
  }

 private:
  [[nodiscard]] Result<LogPiece> next_piece(const RunRecord& run) const {
    const auto node = history_.other_node_of(run, attempt_.number);
    if (!node) {
      const AttemptFolder folder(history_.state, attempt_);
      return read_log(stream_ == STDOUT_FILENO ? folder.stdout_log() : folder.stderr_log(),
                      offset_);
    }
    const auto target = fmt::format("/v1/runs/{}/log?attempt={}&stream={}&offset={}", run.id.text,
                                    attempt_.number, name(), offset_);
    return ApiClient::connect(history_.state)
        .and_then([&](ApiClient own) { return own.get(on_node(target, *node)); })
        .map(read_log_piece);
  }

  const History& history_;
  AttemptId attempt_;
  int stream_;
  std::int64_t offset_ = 0;
};

std::array<LogTail, 2> tails_of(const History& history, const AttemptId& attempt) {
  return {LogTail(history, attempt, STDOUT_FILENO), LogTail(history, attempt, STDERR_FILENO)};
}

// With `follow`, returns once the attempt has ended, or once it is clear that it will not start.
Result<RunRecord> copy_attempt(History& history, const AttemptId& attempt, bool follow) {
  auto tails = tails_of(history, attempt);
  while (true) {
    // The record is read before the logs, so that the end of the logs cannot be missed.
    const auto found = history.find(attempt.run.text);
    for (auto& tail : tails) {
      if (const auto copied = found ? tail.copy_new_output(found->run) : failure_of(found);
          !copied) {
        return failure_of(copied);
      }
    }
    const auto& run = found->run;
    if (!follow || has_ended(run.state) || run.state == RunState::manual_required ||
        std::ssize(run.attempts) > attempt.number) {
      return run;
    }
    std::this_thread::sleep_for(100ms);
  }
}

Result<View> logs_view(const History& history, const RunRecord& run, int attempt) {
  View view{{"attempt", attempt}};
  for (auto& tail : tails_of(history, {run.id, attempt})) {
    std::string whole;
    if (const auto read = tail.read_new_output(run, [&](const auto& bytes) { whole += bytes; });
        !read) {
      return failure_of(read);
    }
    view[tail.name()] = std::move(whole);
  }
  return Result<View>(tl::in_place, std::move(view));
}

}  // namespace

Outcome logs(const Invocation& call, const std::string& id, const LogOptions& options) {
  if (call.json && options.follow) {
    return fail(Fault::invalid, "--json cannot follow a log; use one of the two");
  }
  auto history = History::open(call);
  const auto found = history ? history->find(id) : failure_of(history);
  if (!found) {
    return failure_of(found);
  }
  const int latest = static_cast<int>(found->run.attempts.size());
  if (options.attempt > latest) {
    return fail(Fault::not_found, fmt::format("run {} has made {} attempts", id, latest));
  }
  AttemptId attempt{found->run.id, options.attempt > 0 ? options.attempt : std::max(latest, 1)};
  if (call.json) {
    return logs_view(*history, found->run, attempt.number).map([&](const View& view) {
      return present(call, view, "");
    });
  }
  for (;; ++attempt.number) {
    const auto run = copy_attempt(*history, attempt, options.follow);
    if (!run || !options.follow || options.attempt > 0 ||
        std::ssize(run->attempts) <= attempt.number) {
      return run.map([](const RunRecord&) { return Exit::success; });
    }
  }
}

}  // namespace troupe::cli
