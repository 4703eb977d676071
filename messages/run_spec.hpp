#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/command.hpp"
#include "messages/forge.hpp"
#include "messages/names.hpp"
#include "messages/resources.hpp"
#include "messages/time.hpp"

namespace troupe {

// Where a secret is. Its value is read when a worker starts, and is never stored.
struct SecretRef {
  enum class Source : std::uint8_t { env, file, command };

  Source source = Source::env;
  std::string name;  // A variable of the node, an absolute path, or a program that prints it.
  std::vector<std::string> arguments;  // These two are for a program.
  std::filesystem::path cwd;

  friend bool operator==(const SecretRef&, const SecretRef&) = default;
};

constexpr auto names(SecretRef::Source /*tag*/) {
  using enum SecretRef::Source;
  return name_table<SecretRef::Source>({{env, "env"}, {file, "file"}, {command, "command"}});
}

using EnvValue = std::variant<std::string, SecretRef>;

struct ModelRef {
  std::string provider;  // Empty when the run names none, which only a plain worker can use.
  std::string name;

  friend bool operator==(const ModelRef&, const ModelRef&) = default;
};

struct Mount {
  std::filesystem::path path;
  bool writable = false;

  friend bool operator==(const Mount&, const Mount&) = default;
};

// Makes a run that starts no worker, and only puts changes that exist already before the Loop.
struct ReviewOrder {
  std::string diff;
  bool gate = false;  // Whatever the config says.

  friend bool operator==(const ReviewOrder&, const ReviewOrder&) = default;
};

// What a run does and under which limits, with `defaults` applied. Every path is absolute.
struct RunSpec {
  std::optional<std::string> flow;
  std::string task;
  std::optional<Command> command;
  std::optional<std::filesystem::path> folder;  // Without one, an empty scratch folder.

  std::string driver = "manual";
  std::optional<std::string> executable;  // A path, or a bare name to find on PATH.
  std::optional<ModelRef> model;

  std::optional<Duration> timeout;  // These three fall back to the driver's.
  std::optional<Duration> silence;
  std::optional<int> attempts;
  Duration retry_delay = std::chrono::minutes(1);
  bool retry_lost = false;

  std::map<std::string, EnvValue> env;
  std::optional<std::filesystem::path> skills_dir;
  std::vector<std::filesystem::path> extensions;
  bool packages = true;

  std::optional<std::int64_t> max_turns;
  std::optional<std::int64_t> max_tokens;
  std::optional<double> max_cost_usd;
  bool open_network = false;
  std::vector<std::string> hosts;
  std::vector<Mount> mounts;
  std::optional<std::string> image;
  std::vector<std::string> allow_changes;
  std::vector<std::string> reveal;  // Credential files that the job may see.
  std::vector<std::string> loop;
  std::optional<std::string> node;
  Duration provider_wait = std::chrono::minutes(10);
  ResourceLimits limits;

  std::optional<ReviewOrder> review;
  std::optional<HostedRepository> hosted;  // Once the run is claimed, `folder` is its checkout.
  std::optional<RunSubject> about;         // Only a run on a hosted repository has a subject.
  std::optional<std::string> when;         // A shell command that decides whether there is work.

  friend bool operator==(const RunSpec&, const RunSpec&) = default;
};

}  // namespace troupe
