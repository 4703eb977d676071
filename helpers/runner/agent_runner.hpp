#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "drivers/agents/conversation.hpp"
#include "drivers/keeper/runner_orders.hpp"
#include "drivers/posix/child.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/posix/line_splitter.hpp"
#include "drivers/secrets/secret_mask.hpp"

namespace troupe {

// Runs an agent, carries its conversation, and tells the keeper how it goes.
class AgentRunner {
 public:
  AgentRunner(Conversation& conversation, const RunnerOrders& orders,
              std::filesystem::path answer_file, SecretMask mask);

  // Returns the runner's exit code. A failure means that the agent was not started.
  Result<int> run(const Program& agent);

 private:
  using Clock = std::chrono::steady_clock;

  Result<Done> start(const Program& agent);
  bool pump();
  void reap();
  bool read_events();
  void mark_taken_messages();
  bool read_errors();
  void send_pending();
  void pass_messages();
  void link_session();
  void take(const Conversation::Turn& turn);
  void publish(Duration linger);

  Conversation& conversation_;
  const RunnerOrders& orders_;
  std::optional<int> next_message_ = orders_.first_message;
  std::vector<int>
      sent_messages_;  // These are their numbers, in the order that the agent takes them.
  int marked_messages_ = 0;
  std::optional<std::filesystem::path> session_file_;
  std::filesystem::path answer_file_;
  SecretMask mask_;
  SecretMask error_mask_;
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
  Fd child_signals_;
  Fd input_;
  Fd events_;
  Fd errors_;
  LineSplitter lines_;
  LineSplitter error_lines_;
  std::string pending_;
  bool input_ends_ = false;  // The input is closed once nothing is pending.
  std::string last_errors_;
  std::optional<Clock::time_point> wake_at_;
};

}  // namespace troupe
