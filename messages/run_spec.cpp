#include "messages/run_spec.hpp"

#include "messages/text/strings.hpp"

namespace troupe {

std::map<std::string, SecretRef> secrets_among(const NamedValues& values) {
  std::map<std::string, SecretRef> secrets;
  for (const auto& [name, value] : values) {
    if (const auto* secret = std::get_if<SecretRef>(&value)) {
      secrets.emplace(name, *secret);
    }
  }
  return secrets;
}

// A check costs nothing, so one that is lost is simply run again.
RunSpec check_spec(const RunSpec& work, CheckTarget target) {
  constexpr int attempts_if_lost = 3;
  return {.folder = work.folder,
          .driver = check_driver,
          .timeout = work.check.value_or(CheckSettings{}).timeout,
          .attempts = attempts_if_lost,
          .retry_delay = std::chrono::seconds(1),
          .retry_lost = true,
          .env = work.env,
          .mcp = work.mcp,  // No server starts, but their secrets decide what would be published.
          .network = work.network,
          .mounts = work.mounts,
          .image = work.image,
          .allow_changes = work.allow_changes,
          .reveal = work.reveal,
          .node = work.node,
          .limits = work.limits,
          .hosted = work.hosted,
          .about = work.about,
          .setup = work.setup,
          .check = work.check,
          .checks = target};
}

std::string title_of(const RunSpec& spec) {
  constexpr std::size_t max_title_bytes = 200;
  const auto start =
      reading::trim(spec.about ? spec.about->title : spec.task).substr(0, max_title_bytes);
  return reading::first_line(start.substr(0, reading::valid_utf8_bytes(start)));
}

}  // namespace troupe
