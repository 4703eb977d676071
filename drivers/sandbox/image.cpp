#include "drivers/sandbox/image.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/format.h>

#include "drivers/json.hpp"
#include "drivers/posix/capture.hpp"

namespace troupe {
namespace {

constexpr const char* capabilities_label = "dev.pi-dispatch.capabilities";
constexpr const char* commands = "commands";
constexpr auto timeout = std::chrono::seconds(60);

// Variables that start with one of these are passed on. CONTAINER_HOST is not, since a container
// must be on this machine.
constexpr auto podman_variables =
    std::to_array<std::string_view>({"PATH=", "HOME=", "USER=", "TMPDIR=", "XDG_", "CONTAINERS_",
                                     "STORAGE_", "DBUS_SESSION_BUS_ADDRESS="});

// The error is Podman's message.
tl::expected<std::string, std::string> ask(const std::filesystem::path& podman,
                                           std::vector<std::string> args) {
  auto ran = capture(podman_command(podman, std::move(args)), timeout);
  if (ran && ran->exit_code == 0) {
    return std::move(ran->output);
  }
  return tl::make_unexpected(ran ? ran->errors : ran.error().message);
}

std::vector<std::string> capabilities_in(Json labels) {
  std::vector<std::string> names;
  if (labels.is_object() && labels[capabilities_label].is_string()) {
    auto text = labels[capabilities_label].get<std::string>();
    std::ranges::replace(text, ',', ' ');
    std::istringstream words(text);
    for (std::string name; words >> name;) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

bool Image::runs_commands() const { return std::ranges::count(capabilities, commands) > 0; }

std::string Image::commands_label() const {
  auto all = capabilities;
  all.emplace_back(commands);
  return fmt::format("LABEL {}=\"{}\"", capabilities_label, fmt::join(all, ","));
}

Checked<Image> find_image(const Host& host, const std::string& name) {
  const auto podman = host.find_executable("podman", "/");
  if (!podman) {
    return refuse(Reason::sandbox_unavailable,
                  "`image` needs podman, which is not on the node's PATH; install that package");
  }
  const auto said = ask(*podman, {"image", "inspect", "--", name});
  if (said) {
    auto found = parse_foreign(*said);
    if (found.is_array() && found[0].is_object() && found[0]["Id"].is_string()) {
      return Image{*podman, name, found[0]["Id"], capabilities_in(found[0]["Labels"])};
    }
    return refuse(Reason::sandbox_unavailable, "`podman image inspect` gave no image's id");
  }
  // Podman exits alike for an unknown image and for a store that it cannot open.
  if (const auto works = ask(*podman, {"images", "--quiet"}); !works) {
    return refuse(Reason::sandbox_unavailable, "Podman does not work here: " + works.error());
  }
  return refuse(Reason::job_image_missing,
                fmt::format("Podman has no local image \"{}\" ({}). Troupe pulls none, so build or "
                            "pull it as the user that runs the node",
                            name, said.error()));
}

Program podman_command(const std::filesystem::path& podman, std::vector<std::string> args) {
  Program program{.argv = std::move(args), .env = own_environment(), .cwd = "/"};
  program.argv.insert(program.argv.begin(), {podman, "--log-level=error"});
  std::erase_if(program.env, [](const std::string& variable) {
    return std::ranges::none_of(podman_variables,
                                [&](auto start) { return variable.starts_with(start); });
  });
  return program;
}

}  // namespace troupe
