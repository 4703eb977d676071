#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "app/setup/trial.hpp"
#include "config/extensions.hpp"
#include "config/placeholders.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::setup {
namespace {

namespace fs = std::filesystem;

// Reads the commands that extensions registered. A prompt template or a skill does not count.
Result<std::vector<std::string>> read_commands(const Captured& ran) {
  std::istringstream lines(ran.output);
  for (std::string line; std::getline(lines, line);) {
    auto reply = Json::parse(line, nullptr, false);
    if (!reply.is_object() || reply["command"] != "get_commands" || !reply["data"].is_object()) {
      continue;
    }
    std::vector<std::string> names;
    for (auto& command : reply["data"]["commands"]) {
      if (command.is_object() && command["source"] == "extension" && command["name"].is_string()) {
        names.push_back(command["name"]);
      }
    }
    return names;
  }
  return fail(Fault::invalid, "pi did not list its commands: " + reading::first_line(ran.errors));
}

Trial listing_trial(const fs::path& pi, const Manifest& driver, const RunSpec& spec,
                    const std::set<fs::path>& extensions) {
  Trial trial{.argv = {pi},
              .input = R"({"id": "1", "type": "get_commands"})"
                       "\n",
              .cwd = spec.folder.value_or("/")};
  trial.argv.insert(trial.argv.end(), driver.args.begin(), driver.args.end());
  for (const auto& extension : extensions) {
    trial.argv.insert(trial.argv.end(), {"--extension", extension});
  }
  trial.shown = spec.extensions;
  for (const auto& mount : spec.mounts) {
    trial.shown.push_back(mount.path);
  }
  if (spec.folder) {
    trial.shown.push_back(*spec.folder);
  }
  return trial;
}

const char* obstacle_to_trial(const Checkup& checkup, const Manifest& driver, bool pi_works) {
  if (!pi_works) {
    return "its driver has no pi that works";
  }
  if (std::ranges::any_of(driver.args, has_placeholder)) {
    return "its driver's arguments depend on the run";
  }
  return checkup.bubblewrap ? nullptr : "doctor loads extensions only in a sandbox";
}

}  // namespace

Result<std::vector<std::string>> list_commands(const Checkup& checkup, const fs::path& pi,
                                               const Manifest& driver, const RunSpec& spec) {
  const auto extensions = find_extensions(spec, spec.folder.value_or(checkup.config.state));
  if (!extensions) {
    return fail(Fault::invalid, extensions.error().message);
  }
  return run_trial(checkup, listing_trial(pi, driver, spec, *extensions)).and_then(read_commands);
}

void check_command(const Checkup& checkup, const Trigger& rule, const Manifest& driver,
                   const std::optional<fs::path>& pi) {
  const auto& spec = rule.run;
  const auto name = spec.command.value().name();
  const auto report = [&](Health health, const std::string& text, const std::string& fix = "") {
    checkup.add(health, "command", fmt::format("rule {} runs /{}: {}", rule.id, name, text), fix);
  };
  const auto postpone = [&](const char* why) {
    report(Health::note,
           fmt::format("{}, so it is checked when a run starts, before any model call", why));
  };
  if (!driver.runs_commands) {
    return report(Health::failed, "the driver " + driver.id + " takes none", "use `driver: pi`");
  }
  if (const auto& image = checkup.image; image && !image->runs_commands()) {
    return report(Health::failed, "the image's label lacks `commands`",
                  "build it again with this line: " + image->commands_label());
  }
  const auto extensions = find_extensions(spec, spec.folder.value_or(checkup.config.state));
  if (!extensions) {
    return report(Health::failed, extensions.error().message, "correct `extensions`");
  }
  if (const char* obstacle = obstacle_to_trial(checkup, driver, pi.has_value())) {
    return postpone(obstacle);
  }
  const auto known = list_commands(checkup, *pi, driver, spec);
  if (!known) {
    report(Health::failed, known.error().message, "repair or remove the extension that fails");
  } else if (std::ranges::find(*known, name) != known->end()) {
    report(Health::ok, "an extension registers it");
  } else if (rule.forge_name()) {
    postpone("the repository's own extensions are not here");
  } else {
    report(Health::failed, "no extension registers it",
           "add one to `extensions`, or to .pi/extensions in the rule's folder");
  }
}

}  // namespace troupe::setup
