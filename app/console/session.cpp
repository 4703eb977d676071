// The session joins the model to the terminal, and to the threads that carry out its effects.

#include "app/console/session.hpp"

#include <array>
#include <csignal>
#include <future>
#include <map>
#include <thread>

#include <fmt/core.h>
#include <poll.h>

#include "app/console/history_file.hpp"
#include "app/console/terminal.hpp"
#include "app/console/watcher.hpp"

namespace troupe::console {
namespace {

using namespace std::chrono_literals;

constexpr auto idle_frame = 250ms;
constexpr auto busy_frame = 100ms;
constexpr auto leave_timeout = 3s;

// A handler sets this, because commands would inherit blocked signals. The session sees it within a
// frame.
std::atomic<int> ending_signal = 0;

void catch_signals() {
  for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
    struct sigaction action{};
    action.sa_handler = [](int caught) { ending_signal = caught; };
    action.sa_flags = SA_RESTART;
    ::sigaction(number, &action, nullptr);
  }
  // If SIGCHLD were ignored, exit statuses would be lost.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
}

Answer carry_out(const BackgroundTask& background) {
  switch (background.input.kind) {
    case InputKind::local: return run_local(background);
    case InputKind::remote: return run_remote(background);
    default: return run_task(background);
  }
}

class Session {
 public:
  Session(SessionContext context, bool read_only)
      : context_(std::move(context)), watcher_(context_.node, mailbox_) {
    state_.read_only = read_only;
    state_.is_remote = context_.is_remote();
    state_.place_name = context_.place_name;
    state_.now = state_.updated_at = wall_time();
    state_.history = load_history(context_.history_file);
  }

  void run(Terminal& terminal) {
    watcher_.follow(watch(state_));
    in_background(0, [this] { watcher_.run(); });
    while (!leaving_ && ending_signal == 0) {
      const auto screen = lay_out(state_, terminal.size());
      note_shown(state_, screen.viewport);
      terminal.draw(screen);
      watcher_.follow(watch(state_));
      wait();
      state_.now = wall_time();
      // Keys come before updates, so that they answer only what was on the screen.
      for (const auto& key : terminal.read_keys()) {
        perform(leaving_ ? Effects() : press(state_, key));
        if (state_.input.empty()) {  // The next key may scroll what this one has opened.
          note_shown(state_, lay_out(state_, terminal.size()).viewport);
        }
      }
      perform(pass_time(state_));
      for (auto& update : mailbox_.take()) {
        perform(receive(state_, std::move(update)));
      }
    }
  }

  // Gives the background tasks a moment to end, and returns the notes on what is left running.
  std::string leave() {
    const auto deadline = std::chrono::steady_clock::now() + leave_timeout;
    for (auto& [id, job] : jobs_) {
      auto undisturbed = StopRequest::none;
      job.stop->compare_exchange_strong(undisturbed, StopRequest::leave);
    }
    for (auto& [id, job] : jobs_) {
      job.done.wait_until(deadline);
    }
    if (last_control_.valid()) {
      last_control_.wait_until(deadline);
    }
    for (auto& update : mailbox_.take()) {
      if (auto* progress = std::get_if<Progress>(&update)) {
        state_.conversation.advance(std::move(*progress));
      }
    }
    return exit_notes(state_);
  }

  void operator()(const Begin& begin) {
    std::erase_if(jobs_, [](const auto& entry) {
      return entry.second.done.wait_for(0s) == std::future_status::ready;
    });
    const auto stop = std::make_shared<std::atomic<StopRequest>>(StopRequest::none);
    const auto tell = [this, id = begin.exchange](Progress progress) {
      progress.exchange = id;
      if (!mailbox_.is_full()) {
        mailbox_.post(std::move(progress));
      }
    };
    jobs_[begin.exchange] = {
        stop, in_background(begin.exchange, [this, begin, stop, tell] {
          mailbox_.post(Ended{begin.exchange, carry_out({context_, begin.input, *stop, tell})});
          watcher_.poll_now();
        })};
  }

  // The task may have ended already, with its update still on the way.
  void operator()(const Cancel& cancel) {
    if (const auto job = jobs_.find(cancel.exchange); job != jobs_.end()) {
      *job->second.stop = StopRequest::cancel;
    }
  }

  void operator()(const Control& control) {
    in_turn([this, control] {
      mailbox_.post(Ended{.answer = send_control(context_, control)});
      watcher_.poll_now();
    });
  }

  void operator()(AskTerms ask) {
    in_background(0,
                  [this, ask] { mailbox_.post(TermsAnswer{ask.proposal, find_terms(context_)}); });
  }

  void operator()(const ListPaths& list) {
    in_background(0, [this, list] { mailbox_.post(list_paths(context_, list.start)); });
  }

  void operator()(const Remember& entry) const {
    save_to_history(context_.history_file, entry.line);
  }
  void operator()(Quit /*quit*/) { leaving_ = true; }

 private:
  struct Job {
    std::shared_ptr<std::atomic<StopRequest>> stop;
    std::shared_future<void> done;
  };

  void perform(const Effects& effects) {
    for (const auto& effect : effects) {
      std::visit(*this, effect);
    }
  }

  void wait() {
    std::array<pollfd, 2> fds{
        {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = mailbox_.descriptor(), .events = POLLIN}}};
    const auto frame = state_.conversation.is_busy() || state_.quits_at ? busy_frame : idle_frame;
    ::poll(fds.data(), fds.size(), static_cast<int>(frame.count()));
    leaving_ = (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
  }

  // A bug in a background task ends that exchange, and not the console.
  std::shared_future<void> in_background(int exchange, std::function<void()> work) {
    std::packaged_task<void()> task([this, exchange, guarded = std::move(work)] {
      try {
        guarded();
      } catch (const std::exception& bug) {
        mailbox_.post(Ended{exchange, {.verdict = bug.what(), .good = false}});
      }
    });
    auto done = task.get_future().share();
    std::thread(std::move(task)).detach();
    return done;
  }

  // Controls run in order, since /pause and /resume must not change places.
  void in_turn(std::function<void()> work) {
    last_control_ = in_background(0, [before = last_control_, next = std::move(work)]() mutable {
      if (before.valid()) {
        std::exchange(before, {}).wait();
      }
      next();
    });
  }

  SessionContext context_;
  Mailbox mailbox_;
  Watcher watcher_;
  State state_;
  std::map<int, Job> jobs_;
  std::shared_future<void> last_control_;
  bool leaving_ = false;
};

}  // namespace

Failure run_session(SessionContext context, bool read_only) {
  use_utf8();
  catch_signals();
  auto terminal = Terminal::take_over();
  if (!terminal) {
    return terminal.error();
  }
  Session session(std::move(context), read_only);
  std::string bug;
  try {
    session.run(**terminal);
  } catch (const std::exception& error) {
    bug = fmt::format("troupe: {}\n", error.what());
  }
  terminal->reset();
  write_all(STDERR_FILENO, bug + session.leave());
  if (const int number = ending_signal; number != 0) {
    std::_Exit(128 + number);
  }
  std::_Exit(bug.empty() ? 0 : 1);
}

}  // namespace troupe::console
