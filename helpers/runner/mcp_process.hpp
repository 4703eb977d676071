#pragma once

#include <optional>
#include <string>
#include <vector>

#include <poll.h>

#include "drivers/keeper/mcp_protocol.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/posix/line_splitter.hpp"
#include "drivers/secrets/secret_mask.hpp"

namespace troupe {

// An McpProcess is a command server that is being tried. Its process group ends with the object.
class McpProcess {
 public:
  McpProcess(const McpPlan& server, const SecretMask& mask);
  McpProcess(const McpProcess&) = delete;
  McpProcess& operator=(const McpProcess&) = delete;
  ~McpProcess();

  // Starts the server through its launcher, and sends it `initialize`.
  Result<Done> start(const std::vector<std::string>& env);

  void watch(std::vector<pollfd>& fds) const;

  // Reads what the server has written, and notices its exit. This never waits.
  void pump();

  void close_input() { input_.close(); }
  [[nodiscard]] bool is_running() const { return pid_ != 0 && !exit_; }

  // Returns why the server has failed, an empty text once it has started, and nothing until then.
  [[nodiscard]] std::optional<std::string> outcome() const;

  // Returns ": " and the end of what the server said, or an empty text if it said nothing.
  [[nodiscard]] std::string last_words() const;

 private:
  bool read_pipes();
  void keep_words(const std::string& masked);
  [[nodiscard]] std::string missing_file() const;

  const McpPlan& server_;
  SecretMask mask_;
  LineSplitter lines_;
  pid_t pid_ = 0;
  Fd input_;
  Fd output_;
  Fd errors_;
  std::string words_;
  std::optional<McpAnswer> answer_;
  std::optional<std::string> exit_;  // This says how the process ended.
};

}  // namespace troupe
