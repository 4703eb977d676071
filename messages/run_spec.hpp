#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "messages/checks.hpp"
#include "messages/command.hpp"
#include "messages/forge.hpp"
#include "messages/names.hpp"
#include "messages/network.hpp"
#include "messages/resources.hpp"
#include "messages/time.hpp"

namespace troupe {

// A SecretRef says where a secret is. Its value is read when a worker starts, and is never stored.
struct SecretRef {
  enum class Source : std::uint8_t { env, file, command };

  Source source = Source::env;
  // The name is a variable of the node, an absolute path, or a program that prints the secret.
  std::string name;
  std::vector<std::string> arguments;  // Only a program has arguments and a `cwd`.
  std::filesystem::path cwd;

  friend bool operator==(const SecretRef&, const SecretRef&) = default;
};

constexpr auto names(SecretRef::Source /*tag*/) {
  using enum SecretRef::Source;
  return name_table<SecretRef::Source>({{env, "env"}, {file, "file"}, {command, "command"}});
}

using EnvValue = std::variant<std::string, SecretRef>;
using NamedValues = std::map<std::string, EnvValue>;

// Returns those variables or headers whose values are secrets, by their names.
std::map<std::string, SecretRef> secrets_among(const NamedValues& values);

// An MCP server is either a command that runs in the job, or a URL that the gateway calls.
struct McpServer {
  std::string command;  // This is a path, or a bare name to find on the job's PATH.
  std::vector<std::string> args;
  NamedValues env;
  std::string url;
  NamedValues headers;  // The names are in lower case.
  Duration start_timeout = std::chrono::minutes(1);

  friend bool operator==(const McpServer&, const McpServer&) = default;
};

struct ModelRef {
  // This is empty when the run names no provider, which only a plain worker can use.
  std::string provider;
  std::string name;

  friend bool operator==(const ModelRef&, const ModelRef&) = default;
};

struct Mount {
  std::filesystem::path path;
  bool writable = false;

  friend bool operator==(const Mount&, const Mount&) = default;
};

// This makes a run that starts no worker, and only has the Loop review changes that exist already.
struct ReviewRequest {
  std::string diff;
  bool gate = false;  // The review is a gate, whatever the config says.

  friend bool operator==(const ReviewRequest&, const ReviewRequest&) = default;
};

// As the command of a set-up or a check, this word means that the project's own files decide.
constexpr std::string_view automatic_command = "auto";

struct SetupSettings {
  std::string run{automatic_command};
  std::vector<std::string> key;  // Without patterns, the key is the lock files and manifests.
  Network network{.any_public = true};
  NamedValues env;
  Duration max_age = std::chrono::days(7);
  Duration timeout = std::chrono::minutes(30);

  friend bool operator==(const SetupSettings&, const SetupSettings&) = default;
};

struct CheckSettings {
  std::string run{automatic_command};
  std::vector<std::string> tests;  // Without patterns, test files are known by their usual names.
  int repairs = 1;
  Duration timeout = std::chrono::minutes(30);

  friend bool operator==(const CheckSettings&, const CheckSettings&) = default;
};

// These are a run's `maxTurns`, `maxTokens` and `maxCostUsd`.
struct SpendingLimits {
  std::optional<std::int64_t> turns;
  std::optional<std::int64_t> tokens;
  std::optional<double> usd;

  friend bool operator==(const SpendingLimits&, const SpendingLimits&) = default;
};

// A RunSpec says what a run does and under which limits, with `defaults` applied. Every path is
// absolute.
struct RunSpec {
  std::optional<std::string> flow;
  std::string task;
  std::optional<Command> command;
  // Without a folder, the run gets an empty scratch folder.
  std::optional<std::filesystem::path> folder;

  std::string driver = "manual";
  std::optional<std::string> executable;  // This is a path, or a bare name to find on PATH.
  std::optional<ModelRef> model;

  std::optional<Duration> timeout;  // Timeout, silence and attempts default to the driver's.
  std::optional<Duration> silence;
  std::optional<int> attempts;
  Duration retry_delay = std::chrono::minutes(1);
  bool retry_lost = false;

  NamedValues env;
  std::optional<std::filesystem::path> skills_dir;
  std::vector<std::filesystem::path> extensions;
  bool packages = true;
  std::vector<std::string> args;  // These are added to the driver's command line.
  std::map<std::string, McpServer> mcp;

  std::optional<std::int64_t> max_turns;
  std::optional<std::int64_t> max_tokens;
  std::optional<double> max_cost_usd;
  Network network;
  std::vector<Mount> mounts;
  std::optional<std::string> image;
  std::vector<std::string> allow_changes;
  std::vector<std::string> reveal;  // The job may see these credential files.
  std::vector<std::string> loop;
  std::optional<std::string> node;
  Duration provider_wait = std::chrono::minutes(10);
  ResourceLimits limits;

  std::optional<ReviewRequest> review;
  std::optional<HostedRepository> hosted;  // Once the run is claimed, `folder` is its checkout.
  std::optional<RunSubject> about;         // Only a run on a hosted repository has a subject.
  std::optional<std::string> when;         // This shell command decides whether there is work.
  std::optional<SetupSettings> setup;
  std::optional<CheckSettings> check;
  std::optional<CheckTarget> checks;   // The run's worker is the check itself, on these files.
  std::optional<std::string> payload;  // This is the body of the webhook that started the run.
  // A continuation remembers the limits that the work began with, since its own may be higher.
  std::optional<SpendingLimits> first_limits;

  friend bool operator==(const RunSpec&, const RunSpec&) = default;
};

inline SpendingLimits spending_limits(const RunSpec& spec) {
  return {spec.max_turns, spec.max_tokens, spec.max_cost_usd};
}

// A command must never run because of what someone says, and a stranger's run takes no orders.
inline bool takes_messages(const RunSpec& spec) {
  return !spec.command && !spec.review && !spec.checks && !(spec.about && spec.about->for_stranger);
}

// Returns the title of the run's subject, or else the start of its task's first line.
std::string title_of(const RunSpec& spec);

constexpr const char* check_driver = "check";

// Returns the settings of a run of the check, which has the surroundings of the work and no model.
RunSpec check_spec(const RunSpec& work, CheckTarget target);

}  // namespace troupe
