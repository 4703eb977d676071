#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/config.hpp"
#include "drivers/agents/agent.hpp"
#include "drivers/posix/host.hpp"
#include "drivers/sandbox/image.hpp"

// These are `doctor`'s checks. None calls a model, and only those of forges, the cluster and
// listed hosts use the network.
namespace troupe::setup {

enum class Health : std::uint8_t { ok, note, failed };

constexpr auto names(Health /*tag*/) {
  using enum Health;
  return name_table<Health>({{ok, "ok"}, {note, "note"}, {failed, "failed"}});
}

struct Finding {
  Health health = Health::ok;
  std::string check;
  std::string message;
  std::string fix;  // This is empty if nothing is wrong, or if the message says what to do.

  friend bool operator==(const Finding&, const Finding&) = default;
};

struct Checkup {
  const Config& config;
  const Host& host;
  std::vector<Finding>& findings;
  std::optional<std::filesystem::path> bubblewrap;  // This is set once it is known to work.
  std::optional<Image> image;                       // If this is set, programs are tried in it.

  void add(Health health, std::string check, std::string message, std::string fix = {}) const {
    message.insert(0, image ? "in " + image->name + ": " : "");
    findings.push_back({health, std::move(check), std::move(message), std::move(fix)});
  }
};

// machine_checks.cpp: the state folder, the sandbox and git.
void check_machine(Checkup& checkup);

// run_checks.cpp: all that the defaults and the rules need in order to start.
void check_runs(const Checkup& checkup);

// network_checks.cpp: whether the gateway would refuse a listed name, for its addresses.
void check_network(const Checkup& checkup, const Network& network);

// extras_checks.cpp: an agent's `args`, and the programs and secrets of its MCP servers.
void check_agent_extras(const Checkup& checkup, const RunSpec& spec, const Manifest& driver);

// forge_checks.cpp: the secret, the token and its rights, the commits' author and the signing key.
void check_forges(const Checkup& checkup);

// cluster_checks.cpp: the database, the other nodes and the certificate.
void check_cluster(const Checkup& checkup);

// agent_checks.cpp: whether the program starts, and is of a version that Troupe can talk to.
bool check_agent(const Checkup& checkup, const KnownAgent& known,
                 const std::filesystem::path& program);

// image_checks.cpp: Podman, and whether a job can start in the image. If so, returns the checkup
// that goes on inside.
std::optional<Checkup> check_image(const Checkup& checkup, const std::string& name);

// Checks that the image's pi can run commands, if its label says so.
void check_commands_label(const Checkup& inside, const Manifest& driver,
                          const std::filesystem::path& pi);

// pi_checks.cpp: the commands that the run's extensions register.
Result<std::vector<std::string>> list_commands(const Checkup& checkup,
                                               const std::filesystem::path& pi,
                                               const Manifest& driver, const RunSpec& spec);

// `pi` is the program to ask, if one works.
void check_command(const Checkup& checkup, const Trigger& rule, const Manifest& driver,
                   const std::optional<std::filesystem::path>& pi);

}  // namespace troupe::setup
