#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "app/setup/trial.hpp"
#include "config/placeholders.hpp"
#include "drivers/posix/files.hpp"
#include "messages/text/strings.hpp"

namespace troupe::setup {
namespace {

constexpr std::pair oldest_podman{4, 3};

constexpr const char* probe_command = "troupe-doctor";
constexpr const char* probe_js = R"(export default function (pi) {{
  pi.registerCommand("{}", {{ handler: async () => {{}} }});
}}
)";

bool check_podman(const Checkup& checkup, const std::filesystem::path& podman) {
  const auto ran = capture(podman_command(podman, {"--version"}), std::chrono::seconds(60));
  const auto said =
      ran ? reading::first_line(ran->output) : ran.error().message;  // podman version 4.3.1
  const auto text = said.substr(said.rfind(' ') + 1);
  std::pair version{0, 0};
  char dot = 0;
  std::istringstream(text) >> version.first >> dot >> version.second;
  if (version < oldest_podman) {
    checkup.add(
        Health::failed, "podman", fmt::format("`podman --version` says: {}", said),
        fmt::format("install Podman {}.{} or newer", oldest_podman.first, oldest_podman.second));
    return false;
  }
  checkup.add(Health::ok, "podman", "Podman " + text);
  return true;
}

// An image need not have any program, so it is tried with one of Troupe's, which says its name.
bool check_start(const Checkup& inside) {
  const auto runner = inside.host.runner();
  const auto ran = run_trial(inside, {.argv = {runner}});
  const auto said = ran ? ran->errors : ran.error().message;
  if (!said.starts_with(runner.filename().string())) {
    inside.add(Health::failed, "image", "a container does not start: " + said);
    return false;
  }
  inside.add(Health::ok, "image", "a container starts");
  return true;
}

}  // namespace

std::optional<Checkup> check_image(const Checkup& checkup, const std::string& name) {
  if (checkup.config.sandbox == Sandbox::none) {
    checkup.add(Health::failed, "image", name + " cannot be used under `sandbox: none`",
                "remove that, or `image`");
    return std::nullopt;
  }
  auto image = find_image(checkup.host, name);
  if (!image) {
    const auto& [reason, message] = image.error();
    checkup.add(Health::failed, reason == Reason::job_image_missing ? "image" : "podman", message);
    return std::nullopt;
  }
  auto inside = checkup;
  inside.image = *image;
  if (!check_podman(checkup, image->podman) || !check_start(inside)) {
    return std::nullopt;
  }
  return inside;
}

void check_commands_label(const Checkup& inside, const Manifest& driver,
                          const std::filesystem::path& pi) {
  if (!inside.image.value().runs_commands() || !driver.runs_commands ||
      std::ranges::any_of(driver.args, has_placeholder)) {
    return;
  }
  const auto probe = inside.config.state / fmt::format("probe-{}.js", ::getpid());
  const auto known = write_file(probe, fmt::format(probe_js, probe_command)).and_then([&](Done) {
    return list_commands(inside, pi, driver, {.extensions = {probe}});
  });
  ::unlink(probe.c_str());
  if (known && std::ranges::count(*known, probe_command) > 0) {
    inside.add(Health::ok, "image", "its label has `commands`, and its pi takes them");
  } else {
    inside.add(Health::failed, "image",
               "its label has `commands`, but " +
                   (known ? "its pi did not register an extension's" : known.error().message),
               "repair its pi, or take `commands` off the label");
  }
}

}  // namespace troupe::setup
