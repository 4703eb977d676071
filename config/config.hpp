#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <cctz/time_zone.h>

#include "config/cluster.hpp"
#include "config/exec_policy.hpp"
#include "config/loop.hpp"
#include "config/monitoring.hpp"
#include "config/problem.hpp"
#include "config/registry.hpp"
#include "config/trigger.hpp"
#include "config/web.hpp"
#include "messages/budgets.hpp"
#include "messages/metering.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

enum class Sandbox : std::uint8_t { bubblewrap, none };

constexpr auto names(Sandbox /*tag*/) {
  return name_table<Sandbox>({{Sandbox::bubblewrap, "bubblewrap"}, {Sandbox::none, "none"}});
}

// A Model is what the config says of a model. An agent assumes its own values for the rest.
struct Model {
  std::optional<Price> price;
  std::optional<std::int64_t> context_window;
  std::optional<std::int64_t> max_output_tokens;
  std::optional<bool> reasoning;
  std::vector<std::string> input;  // This has "text", and perhaps "image".
  std::string compat;              // pi gets this JSON object as it is. It may be empty.
};

struct Provider {
  ModelApi api = ModelApi::openai_chat;
  std::string url;
  std::optional<SecretRef> key;  // A server may need no key.
  NamedValues headers;           // The names are in lower case.
  std::map<std::string, Model> models;
  // Agents know this provider's models, even where the config changes its URL or key.
  bool builtin = false;
};

struct Forge {
  struct App {
    std::string id;
    SecretRef key;

    friend bool operator==(const App&, const App&) = default;
  };

  // People sign in to the web page through this OAuth application.
  struct OAuth {
    std::string id;
    SecretRef secret;

    friend bool operator==(const OAuth&, const OAuth&) = default;
  };

  ForgeType type{};
  std::string url;
  std::optional<SecretRef> token;
  std::optional<App> app;
  std::optional<SecretRef> secret;  // Without one, the forge's webhooks are refused.
  std::vector<std::string> repos;   // These are polled all the time. Each is a name or a glob.
  std::optional<Duration> poll;     // Without an interval, nothing is polled or caught up with.
  std::optional<Author> author;     // Without one, commits are from the token's account.
  bool signoff = false;
  std::optional<SecretRef> signing_key;  // This is an SSH private key.
  std::optional<OAuth> oauth;

  friend bool operator==(const Forge&, const Forge&) = default;
};

struct ChainLimits {
  int max_per_run = 2;
  int max_depth = 1;
};

struct DispatchLimits {
  std::vector<std::filesystem::path> roots;
  int per_hour = 3;
};

struct Config {
  std::optional<std::filesystem::path> file;
  std::filesystem::path root;
  std::filesystem::path state;
  int concurrency = 4;
  Sandbox sandbox = Sandbox::bubblewrap;
  Duration retention = std::chrono::days(30);
  cctz::time_zone timezone;
  Budgets budgets;
  RunSpec defaults;
  bool has_default_driver = false;  // If this is false, `defaults.driver` is only the fallback.
  // This applies where a run's model names no provider.
  std::optional<std::string> default_provider;
  std::map<std::string, Provider> providers;
  std::map<ForgeName, Forge> forges;
  ForgeDefaults forge_defaults;
  std::vector<Trigger> triggers;
  ChainLimits chain;
  DispatchLimits dispatch;
  LoopConfig loop;
  ExecPolicy exec;
  std::optional<ListenAddress> listen;  // If anything takes webhooks, this has a default.
  LogFormat log_format = LogFormat::text;
  std::optional<Notify> notify;
  std::optional<Web> web;
  DriverRegistry drivers;
  std::optional<Cluster> cluster;
  std::uint32_t rules_checksum = 0;
  // These are the config, its triggers file, and every file or folder that either names, except
  // workspaces.
  std::set<std::filesystem::path> named_paths;
  std::set<std::filesystem::path> secret_files;  // These named paths hold a secret.
  std::vector<SecretRef> secrets;                // This lists every secret that the config names.
};

// Returns one sentence for each setting that is valid, but does not do what it seems to.
std::vector<std::string> notices(const Config& config);

// A project is a folder, with or without a config file. Both paths are absolute.
struct Project {
  std::filesystem::path root;
  std::optional<std::filesystem::path> file;
};

// Returns the config file that the folder itself holds.
std::optional<std::filesystem::path> config_in(const std::filesystem::path& folder);

// Tries the file that the user named, then TROUPE_CONFIG, then the current folder, and then the
// folders above it. A config up there is refused unless the user owns it and its folder.
Loaded<Project> find_project(const std::optional<std::filesystem::path>& named);

Loaded<Config> load_config(const Project& project);

// Reads only `state`, so that a node can be reached while the rest of its config is broken.
Loaded<std::filesystem::path> find_state(const Project& project);

// Reads only `logFormat`, so that a node can say in that format what else is wrong.
LogFormat find_log_format(const Project& project);

}  // namespace troupe
