#include <array>
#include <thread>

#include <fmt/core.h>

#include "app/cli/attempt_choice.hpp"
#include "app/cli/output.hpp"
#include "app/cli/records.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

// Follows one output stream of an attempt, on whichever node it is.
class LogTail {
 public:
  LogTail(Records& records, AttemptId attempt, int stream)
      : records_(records), attempt_(std::move(attempt)), stream_(stream) {}

  [[nodiscard]] const char* name() const { return stream_ == STDOUT_FILENO ? "stdout" : "stderr"; }

  Result<Done> read_new_output(const RunRecord& run,
                               const std::function<void(const std::string&)>& take) {
    for (;;) {
      const auto piece = records_.log(run, {attempt_.number, name(), offset_});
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
  Records& records_;
  AttemptId attempt_;
  int stream_;
  std::int64_t offset_ = 0;
};

std::array<LogTail, 2> tails_of(Records& records, const AttemptId& attempt) {
  return {LogTail(records, attempt, STDOUT_FILENO), LogTail(records, attempt, STDERR_FILENO)};
}

// With `follow`, returns once the attempt has ended, or once it is clear that it will not start.
Result<RunRecord> copy_attempt(Records& records, const AttemptId& attempt, bool follow) {
  auto tails = tails_of(records, attempt);
  while (true) {
    // The record is read before the logs, so that the end of the logs cannot be missed.
    const auto found = records.find(attempt.run.text);
    for (auto& tail : tails) {
      if (const auto copied = found ? tail.copy_new_output(found->run) : failure_of(found);
          !copied) {
        return failure_of(copied);
      }
    }
    const auto& run = found->run;
    if (!follow || !will_print_more(run, attempt.number)) {
      return run;
    }
    std::this_thread::sleep_for(100ms);
  }
}

Result<View> logs_view(Records& records, const RunRecord& run, int attempt) {
  View view{{"attempt", attempt}};
  for (auto& tail : tails_of(records, {run.id, attempt})) {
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
  const auto records = Records::open(call);
  const auto found = records ? (*records)->find(id) : failure_of(records);
  const auto first = found.and_then(
      [&](const RunHistory& history) { return first_attempt(history.run, options); });
  if (!first) {
    return failure_of(first);
  }
  if (call.json) {
    return logs_view(**records, found->run, first->number).map([&](const View& view) {
      return present(call, view, "");
    });
  }
  return each_attempt(*first, options, [&](const AttemptId& attempt) {
    return copy_attempt(**records, attempt, options.follow);
  });
}

}  // namespace troupe::cli
