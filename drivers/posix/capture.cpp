#include "drivers/posix/capture.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <functional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/readable_pipe.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/optional.hpp>            // Boost.Process 1.81 forgets it.
#include <boost/process/v2/process.hpp>  // In 1.81, process_handle.hpp does not compile alone.
#include <sys/wait.h>

#include "drivers/posix/fd.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

constexpr std::size_t max_errors = 2000;
constexpr Duration stop_check_interval = std::chrono::milliseconds(50);

Failure stopped() {
  return {Fault::unavailable, process_is_stopping ? "Troupe is stopping" : "the run was cancelled"};
}

// A Stream reads one of a program's outputs, and keeps the first `limit` bytes.
class Stream {
 public:
  Stream(asio::io_context& io, Fd reader, std::size_t limit) : pipe_(io), limit_(limit) {
    make_nonblocking(reader);
    pipe_.assign(reader.get());
    reader.release();
  }

  // Reads until the stream ends or is cancelled, and reports each read that passes the limit.
  void read(const std::function<void()>& on_overflow) {
    pipe_.async_read_some(asio::buffer(chunk_),
                          [this, on_overflow](error_code error, std::size_t size) {
                            keep({chunk_.data(), size});
                            if (overflowed_) {
                              on_overflow();
                            }
                            if (!error && !cancelled_) {
                              read(on_overflow);
                            }
                          });
  }

  void cancel() {
    cancelled_ = true;
    pipe_.cancel();
  }

  // Adds what is still in the pipe. It does not wait for the end of the stream, because a daemon
  // that the program started may keep the pipe open.
  std::string finish() {
    keep(read_up_to(pipe_.native_handle(), std::max(room(), room() + 1)));
    return std::move(text_);
  }

  [[nodiscard]] bool overflowed() const { return overflowed_; }

 private:
  [[nodiscard]] std::size_t room() const { return limit_ - text_.size(); }

  void keep(std::string_view bytes) {
    overflowed_ = overflowed_ || bytes.size() > room();
    text_ += bytes.substr(0, room());
  }

  asio::readable_pipe pipe_;
  std::size_t limit_;
  std::array<char, 64UL * 1024> chunk_;  // A pipe holds this much.
  std::string text_;
  bool overflowed_ = false;
  bool cancelled_ = false;
};

// A Capture follows one program to its end, with an event loop that runs on the calling thread.
class Capture {
 public:
  Capture(std::string name, Fd output, Fd errors, std::size_t max_output)
      : name_(std::move(name)),
        max_output_(max_output),
        output_(io_, std::move(output), max_output),
        errors_(io_, std::move(errors), max_errors) {}

  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  // The program is still there only if an exception has cut `follow` short.
  ~Capture() {
    if (pid_) {
      ::kill(-*pid_, SIGKILL);
      ::waitpid(*pid_, nullptr, 0);
    }
  }

  Result<Captured> follow(pid_t pid, Duration timeout, bool yields_to_stop) {
    pid_ = pid;
    boost::process::v2::process_handle process(io_.get_executor(), pid);
    process.async_wait([this](error_code error, int status) { on_exit(error, status); });
    output_.read([this] { give_up(too_much_output()); });
    errors_.read([] {});
    deadline_.expires_after(timeout);
    deadline_.async_wait([this, timeout](error_code /*cancelled*/) { give_up(too_late(timeout)); });
    if (yields_to_stop) {
      watch_for_stop();
    }
    io_.run();
    return failure_ ? tl::unexpected(*failure_) : result();
  }

 private:
  [[nodiscard]] Failure too_late(Duration timeout) const {
    return {Fault::unavailable, name_ + " did not finish within " + format_duration(timeout)};
  }

  [[nodiscard]] Failure too_much_output() const {
    constexpr std::size_t mebibyte = 1UL << 20;
    const auto limit = max_output_ >= mebibyte ? std::to_string(max_output_ / mebibyte) + " MiB"
                                               : std::to_string(max_output_) + " bytes";
    return {Fault::conflict, name_ + " printed more than " + limit};
  }

  void watch_for_stop() {
    stop_check_.expires_after(stop_check_interval);
    stop_check_.async_wait([this](error_code /*cancelled*/) {
      if (should_stop()) {
        give_up(stopped());
      } else if (pid_) {
        watch_for_stop();
      }
    });
  }

  // Kills the program, unless it has ended or has been killed already.
  void give_up(Failure failure) {
    if (pid_ && !failure_) {
      failure_ = std::move(failure);
      ::kill(-*pid_, SIGKILL);
    }
  }

  void on_exit(error_code error, int status) {
    // The program has just been reaped, but this kills no unrelated process: a group's id stays
    // taken while it has members, and a free id is reused only after all other pids.
    ::kill(-*std::exchange(pid_, std::nullopt), SIGKILL);
    status_ = status;
    if (error) {
      failure_ = {Fault::storage, "cannot wait for " + name_ + ": " + error.message()};
    }
    output_.cancel();
    errors_.cancel();
    deadline_.cancel();
    stop_check_.cancel();
  }

  Result<Captured> result() {
    Captured captured{WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_),
                      output_.finish(), errors_.finish()};
    if (output_.overflowed()) {
      return tl::unexpected(too_much_output());
    }
    captured.errors.erase(captured.errors.find_last_not_of('\n') + 1);
    return captured;
  }

  std::string name_;
  std::size_t max_output_;
  asio::io_context io_{1};
  Stream output_;
  Stream errors_;
  asio::steady_timer deadline_{io_};
  asio::steady_timer stop_check_{io_};
  std::optional<pid_t> pid_;  // The pid is set until the program has been reaped.
  int status_ = 0;
  std::optional<Failure> failure_;
};

}  // namespace

// Boost.Process's own launcher forks, which gets slower as the node grows, and it lets the program
// inherit every descriptor. So posix_spawn starts the program, and Boost.Process takes it over.
Result<Captured> capture(const Program& program, Duration timeout, std::string_view input,
                         std::size_t max_output, const CaptureOptions& options) {
  if (options.yields_to_stop && should_stop()) {
    return tl::unexpected(stopped());
  }
  const auto& name = program.argv.front();
  const auto source = memory_file(input);
  auto output = make_pipe();
  auto errors = make_pipe();
  if (!source || !output || !errors) {
    return system_failure("start " + name);
  }
  std::vector fds{source->get(), output->writer.get(), errors->writer.get()};
  if (options.lock) {
    fds.push_back(*options.lock);
  }
  try {
    Capture running(name, std::move(output->reader), std::move(errors->reader), max_output);
    return start_independent(program, fds).and_then([&](pid_t pid) {
      output->writer.close();
      errors->writer.close();
      return running.follow(pid, timeout, options.yields_to_stop);
    });
  } catch (const boost::system::system_error& error) {
    return fail(Fault::storage, "cannot start " + name + ": " + error.code().message());
  }
}

}  // namespace troupe
