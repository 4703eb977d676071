#include "helpers/runner/mcp_process.hpp"

#include <algorithm>
#include <csignal>

#include <sys/wait.h>

#include "drivers/posix/child.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_mcp_line = 4UL << 20;
constexpr std::size_t max_mcp_words = 1000;

}  // namespace

McpProcess::McpProcess(const McpPlan& server, const SecretMask& mask)
    : server_(server), mask_(mask), lines_(max_mcp_line) {}

// The process is reaped only here, so until then no other group can have taken its id.
McpProcess::~McpProcess() {
  if (pid_ != 0) {
    ::kill(-pid_, SIGKILL);
    ::kill(pid_, SIGKILL);  // The server may have moved to another group.
    while (::waitpid(-pid_, nullptr, 0) > 0) {
    }
  }
}

Result<Done> McpProcess::start(const std::vector<std::string>& env) {
  auto input = make_pipe();
  auto output = make_pipe();
  auto errors = make_pipe();
  if (!input || !output || !errors) {
    return system_failure("make its pipes");
  }
  input_ = std::move(input->writer);
  output_ = std::move(output->reader);
  errors_ = std::move(errors->reader);
  make_nonblocking(output_);
  make_nonblocking(errors_);
  write_all(input_.get(), mcp_initialize_request() + '\n');
  return start_tied_child({.argv = server_.launcher, .env = env, .cwd = "."},
                          {input->reader.get(), output->writer.get(), errors->writer.get()})
      .map([this](pid_t pid) {
        pid_ = pid;
        return Done{};
      });
}

void McpProcess::watch(std::vector<pollfd>& fds) const {
  fds.push_back({.fd = output_.get(), .events = POLLIN});
  fds.push_back({.fd = errors_.get(), .events = POLLIN});
}

void McpProcess::pump() {
  siginfo_t end{};
  if (is_running()) {
    ::waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT);
  }
  // The reading is bounded, since the server or a child of it may never stop writing.
  for (int chunk = 0; chunk < 64 && read_pipes(); ++chunk) {
  }
  if (end.si_pid != 0) {
    exit_ = (end.si_code == CLD_EXITED ? "exited with code " : "was killed by signal ") +
            std::to_string(end.si_status);
    keep_words(mask_.finish());
  }
}

// Returns whether there was anything to read.
bool McpProcess::read_pipes() {
  const auto output = read_chunk(output_);
  const auto errors = read_chunk(errors_);
  lines_.feed(output, [this](std::string_view line) {
    if (auto answer = read_mcp_answer(line)) {
      answer_ = std::move(answer);
    } else {
      keep_words(mask_.masked(line) + '\n');
    }
  });
  write_all(STDERR_FILENO, errors);
  keep_words(mask_.feed(errors));
  return !output.empty() || !errors.empty();
}

// The text is masked before it is cut, since the cut could leave half a secret.
void McpProcess::keep_words(const std::string& masked) {
  words_ += masked;
  words_.erase(0, words_.size() - std::min(words_.size(), max_mcp_words));
}

std::optional<std::string> McpProcess::outcome() const {
  if (answer_ && answer_->error) {
    return "rejected `initialize`: " + mask_.masked(*answer_->error).substr(0, max_mcp_words);
  }
  if (answer_) {
    return "";
  }
  return exit_ ? std::optional(*exit_ + missing_file() + last_words()) : std::nullopt;
}

std::string McpProcess::last_words() const {
  const auto end = words_.find_last_not_of(" \r\n");
  return end == std::string::npos ? "" : ": " + words_.substr(0, end + 1);
}

// A script that works on the host is the usual thing that a sandbox lacks.
std::string McpProcess::missing_file() const {
  const auto missing = std::find_if(server_.argv.begin() + 1, server_.argv.end(), [](auto& arg) {
    return arg.starts_with('/') && ::access(arg.c_str(), F_OK) != 0;
  });
  return missing == server_.argv.end()
             ? ""
             : " (the job cannot see " + *missing + "; if the server needs it, add it to `mounts`)";
}

}  // namespace troupe
