#include <array>
#include <limits>
#include <thread>

#include <fmt/core.h>
#include <sys/stat.h>

#include "app/cli/history.hpp"
#include "app/cli/output.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/printable.hpp"
#include "drivers/runtime/attempt_folder.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A log that its driver names otherwise is reached through a link.
Fd open_log(const fs::path& log) {
  std::error_code missing;
  return open_regular_file(fs::canonical(log, missing));
}

// Copies what is new in a log to one of this program's streams.
class LogTail {
 public:
  LogTail(fs::path log, int stream) : log_(std::move(log)), stream_(stream) {}

  void copy_news() {
    if (!file_) {
      file_ = open_log(log_);
    }
    struct stat facts{};
    if (!file_ || ::fstat(file_.get(), &facts) != 0) {
      return;
    }
    if (::lseek(file_.get(), 0, SEEK_CUR) > facts.st_size) {
      tell("[troupe: the log is full, and part of it was left out]");
      ::lseek(file_.get(), 0, SEEK_END);
    }
    const bool terminal = ::isatty(stream_) != 0;
    for (auto bytes = next_block(); !bytes.empty(); bytes = next_block()) {
      write_all(stream_, terminal ? printable(bytes) : bytes);
    }
  }

 private:
  // A block never ends in the first byte of a control character, where `printable` would miss it.
  std::string next_block() {
    auto bytes = read_up_to(file_.get(), 1UL << 20);
    return bytes.ends_with('\xc2') ? bytes + read_up_to(file_.get(), 1) : bytes;
  }

  fs::path log_;
  int stream_;
  Fd file_;
};

// With `follow`, returns once the attempt has ended, or once it is clear that it will not start.
Result<RunRecord> copy_attempt(History& history, const AttemptId& attempt, bool follow) {
  const AttemptFolder folder(history.state, attempt);
  std::array tails{LogTail(folder.stdout_log(), STDOUT_FILENO),
                   LogTail(folder.stderr_log(), STDERR_FILENO)};
  while (true) {
    const auto found = history.find(attempt.run.text);  // Before the logs, or their end is missed.
    for (auto& tail : tails) {
      tail.copy_news();
    }
    if (!found || !follow || has_ended(found->run.state) ||
        found->run.state == RunState::manual_required ||
        std::ssize(found->run.attempts) > attempt.number) {
      return found.map([](const RunHistory& whole) { return whole.run; });
    }
    std::this_thread::sleep_for(100ms);
  }
}

View logs_view(const AttemptFolder& folder, int attempt) {
  const auto whole = [](const fs::path& log) {
    return read_up_to(open_log(log).get(), std::numeric_limits<std::size_t>::max());
  };
  return {{"attempt", attempt},
          {"stdout", whole(folder.stdout_log())},
          {"stderr", whole(folder.stderr_log())}};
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
    return present(call, logs_view({history->state, attempt}, attempt.number), "");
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
