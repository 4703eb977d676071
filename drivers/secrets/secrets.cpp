#include "drivers/secrets/secrets.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <string_view>
#include <system_error>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/secrets/bare_token.hpp"
#include "drivers/secrets/granted_values.hpp"
#include "drivers/secrets/secret_command.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_secret_bytes = 64UL * 1024;
constexpr std::string_view byte_order_mark = "\ufeff";

tl::expected<std::string, std::string> read_secret_file(const std::string& file) {
  std::error_code ignored;  // Secret stores hand out links, so links are followed.
  auto text = read_regular_file(std::filesystem::canonical(file, ignored), max_secret_bytes + 1);
  if (!text) {
    return tl::make_unexpected("the file " + file + " cannot be read");
  }
  const bool fits = text->size() <= max_secret_bytes && text->find('\0') == std::string::npos;
  // A final line break and a byte order mark come from editors, and are no part of the secret.
  text->erase(text->find_last_not_of("\r\n") + 1);
  text->erase(0, text->starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (!fits || text->empty()) {
    return tl::make_unexpected("the file " + file + " must hold 1 to 65,536 bytes of text");
  }
  return *text;
}

// The cache keeps each command's latest result, so that a burst of webhooks or API calls runs it
// once.
class CommandCache {
 public:
  tl::expected<std::string, std::string> read(const SecretRef& command) {
    auto& entry = entry_of(command);
    const std::scoped_lock running(entry.running);
    if (Clock::now() >= entry.stale_at) {
      entry.result = run_secret_command(secret_program(command));
      entry.stale_at = Clock::now() + lifetime;
      const std::scoped_lock lock(mutex_);
      entry.last_value = entry.result.value_or(entry.last_value.value_or(""));
    }
    return entry.result;
  }

  // This runs the command only if it has never been run, so that no launch waits for it again.
  std::string last_value(const SecretRef& command) {
    const auto& entry = entry_of(command);
    if (const std::scoped_lock lock(mutex_); entry.last_value) {
      return *entry.last_value;
    }
    return read(command).value_or("");
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::seconds lifetime{10};

  struct Entry {
    std::mutex running;
    tl::expected<std::string, std::string> result;
    Clock::time_point stale_at;
    std::optional<std::string>
        last_value;  // The cache's mutex guards this, and `running` the rest.
  };

  Entry& entry_of(const SecretRef& command) {
    const std::scoped_lock lock(mutex_);
    return entries_[{command.cwd, command.name, command.arguments}];
  }

  std::mutex mutex_;
  std::map<std::tuple<std::filesystem::path, std::string, std::vector<std::string>>, Entry>
      entries_;
};

CommandCache& command_cache() {
  static CommandCache cache;
  return cache;
}

void add_secrets(const NamedValues& values, std::vector<SecretRef>& secrets) {
  for (const auto& [name, secret] : secrets_among(values)) {
    secrets.push_back(secret);
  }
}

}  // namespace

tl::expected<std::string, std::string> read_secret(const SecretRef& secret) {
  if (secret.source == SecretRef::Source::file) {
    return read_secret_file(secret.name);
  }
  if (secret.source == SecretRef::Source::command) {
    return command_cache().read(secret);
  }
  if (auto value = env_value(secret.name)) {
    return *value;
  }
  return tl::make_unexpected(
      secret.name + " is not set in the node's environment, which is fixed when it starts");
}

tl::expected<std::string, std::string> grant_secret(const SecretRef& secret) {
  if (secret.source != SecretRef::Source::command) {
    return read_secret(secret);
  }
  auto value = run_secret_command(secret_program(secret));
  if (value && !remember_granted(secret, *value)) {
    return tl::make_unexpected("it cannot be kept in /dev/shm, to be recognised in the job's work");
  }
  return value;
}

std::vector<std::string> readable_secrets(const std::vector<SecretRef>& secrets) {
  std::vector<std::string> values;
  for (const auto& secret : secrets) {
    if (secret.source != SecretRef::Source::command) {
      values.push_back(read_secret(secret).value_or(""));
    } else if (auto granted = granted_values(secret); !granted.empty()) {
      std::ranges::move(granted, std::back_inserter(values));
    } else {
      values.push_back(command_cache().last_value(secret));
    }
  }
  for (auto& value : values) {
    value = std::string(bare_token(value));
  }
  std::erase(values, "");
  return values;
}

std::vector<SecretRef> secrets_in_env(const RunSpec& spec) {
  std::vector<SecretRef> secrets;
  add_secrets(spec.env, secrets);
  for (const auto& [name, server] : spec.mcp) {
    add_secrets(server.env, secrets);
  }
  return secrets;
}

std::vector<SecretRef> secrets_of(const RunSpec& spec) {
  auto secrets = secrets_in_env(spec);
  for (const auto& [name, server] : spec.mcp) {
    add_secrets(server.headers, secrets);
  }
  return secrets;
}

std::vector<std::string> granted_secrets(const RunSpec& spec) {
  return readable_secrets(secrets_in_env(spec));
}

}  // namespace troupe
