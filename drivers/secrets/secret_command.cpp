#include "drivers/secrets/secret_command.hpp"

#include "drivers/posix/capture.hpp"
#include "drivers/posix/executables.hpp"

namespace troupe {
namespace {

constexpr Duration timeout = std::chrono::seconds(30);
constexpr std::size_t max_secret_bytes = 64UL * 1024;
constexpr std::size_t max_quoted_bytes = 300;

}  // namespace

Program secret_program(const SecretRef& secret) {
  const bool is_path = secret.name.find('/') != std::string::npos;
  Program program{.argv = secret.arguments, .env = own_environment(), .cwd = secret.cwd};
  program.argv.insert(
      program.argv.begin(),
      is_path ? secret.name : find_on_path(secret.name).value_or(secret.name).string());
  return program;
}

tl::expected<std::string, std::string> run_secret_command(const Program& program) {
  const auto& path = program.argv.front();
  const auto failure = [&](const std::string& how) {
    return tl::make_unexpected("the command " + std::filesystem::path(path).filename().string() +
                               " " + how);
  };
  if (!path.starts_with('/')) {
    return failure("is not on the node's PATH");
  }
  auto ran = capture(program, timeout, {}, max_secret_bytes);
  if (!ran) {
    return failure("failed: " + ran.error().message);
  }
  if (ran->exit_code != 0) {
    const auto said = ran->errors.substr(0, std::min(ran->errors.find('\n'), max_quoted_bytes));
    return failure("exited with code " + std::to_string(ran->exit_code) +
                   (said.empty() ? "" : ": " + said));
  }
  auto& text = ran->output;
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (text.empty() || text.find('\0') != std::string::npos) {
    return failure("printed no text");
  }
  return std::move(text);
}

}  // namespace troupe
