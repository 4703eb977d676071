#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "app/setup/advice.hpp"
#include "app/setup/trial.hpp"
#include "config/extensions.hpp"
#include "config/placeholders.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::setup {
namespace {

namespace fs = std::filesystem;

struct Version {
  std::pair<int, int> number;  // Major and minor.
  std::string text;
};

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

// It is asked where a job would run it, so an answer also shows that it starts there.
Result<Version> version_of(const Checkup& checkup, const fs::path& program) {
  const bool sandboxed = checkup.bubblewrap && checkup.config.sandbox != Sandbox::none;
  const auto ran = run_trial(checkup, {.argv = {program, "--version"}, .sandboxed = sandboxed});
  if (!ran) {
    return failure_of(ran);
  }
  Version version{.text = first_line(ran->output.empty() ? ran->errors : ran->output)};
  std::istringstream digits(version.text.substr(version.text.starts_with('v') ? 1 : 0));
  char dot = 0;
  if (ran->exit_code == 0 && digits >> version.number.first >> dot >> version.number.second) {
    return version;
  }
  return fail(Fault::invalid, fmt::format("`{} --version` gives no version{}: {}", program.string(),
                                          sandboxed ? " in the sandbox" : "", version.text));
}

// pi also comes as one program with its runtime built in.
bool needs_node(const fs::path& pi) {
  std::error_code ignored;
  const auto start = read_regular_file(fs::canonical(pi, ignored), 100).value_or("");
  return start.starts_with("#!") && first_line(start).ends_with("env node");
}

bool check_node(const Checkup& checkup) {
  const auto node = checkup.host.find_executable("node", "/");
  const auto version =
      node ? version_of(checkup, *node) : fail(Fault::not_found, "node is not on PATH");
  if (version && version->number >= std::pair(22, 19)) {
    checkup.add(Health::ok, "node", "Node.js " + version->text);
    return true;
  }
  checkup.add(Health::failed, "node",
              version ? "Node.js " + version->text + " is too old for pi" : version.error().message,
              "put Node.js 22.19 or newer on PATH");
  return false;
}

// The commands that extensions registered. A prompt template or a skill does not count.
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
  return fail(Fault::invalid, "pi did not list its commands: " + first_line(ran.errors));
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

const char* obstacle_to_trial(const Checkup& checkup, const RunSpec& spec, const Manifest& driver,
                              bool pi_works) {
  if (spec.image) {
    return "its pi is in an image";
  }
  if (!pi_works) {
    return "its driver has no pi that works";
  }
  if (std::ranges::any_of(driver.args, has_placeholder)) {
    return "its driver's arguments depend on the run";
  }
  return checkup.bubblewrap ? nullptr : "doctor loads extensions only in a sandbox";
}

}  // namespace

bool check_pi(const Checkup& checkup, const fs::path& pi) {
  if (needs_node(pi) && !check_node(checkup)) {
    return false;
  }
  const auto version = version_of(checkup, pi);
  if (!version) {
    checkup.add(Health::failed, "pi", version.error().message,
                fmt::format("install it again: {}@1. If it is a wrapper for files that the sandbox "
                            "does not show, name the real program in `executable`",
                            install_pi));
    return false;
  }
  if (version->number.first != 1) {
    checkup.add(Health::failed, "pi",
                fmt::format("{} is pi {}, and Troupe needs 1.x", pi.string(), version->text),
                fmt::format("uninstall it, then run: {}@1", install_pi));
    return false;
  }
  checkup.add(Health::ok, "pi", "pi " + version->text);
  return true;
}

void check_command(const Checkup& checkup, const Trigger& rule, const Manifest& driver,
                   const std::optional<fs::path>& pi) {
  const auto& spec = rule.run;
  const auto name = spec.command.value().name();
  const auto report = [&](Health health, const std::string& text, const char* fix = "") {
    checkup.add(health, "command", fmt::format("rule {} runs /{}: {}", rule.id, name, text), fix);
  };
  const auto postpone = [&](const char* why) {
    report(Health::note,
           fmt::format("{}, so it is checked when a run starts, before any model call", why));
  };
  if (!driver.runs_commands) {
    return report(Health::failed, "the driver " + driver.id + " takes none", "use `driver: pi`");
  }
  const auto extensions = find_extensions(spec, spec.folder.value_or(checkup.config.state));
  if (!extensions) {
    return report(Health::failed, extensions.error().message, "correct `extensions`");
  }
  if (const char* obstacle = obstacle_to_trial(checkup, spec, driver, pi.has_value())) {
    return postpone(obstacle);
  }
  const auto known =
      run_trial(checkup, listing_trial(*pi, driver, spec, *extensions)).and_then(read_commands);
  if (!known) {
    report(Health::failed, known.error().message, "repair or remove the extension that fails");
  } else if (std::ranges::find(*known, name) != known->end()) {
    report(Health::ok, "an extension registers it");
  } else if (rule.forge) {
    postpone("the repository's own extensions are not here");
  } else {
    report(Health::failed, "no extension registers it",
           "add one to `extensions`, or to .pi/extensions in the rule's folder");
  }
}

}  // namespace troupe::setup
