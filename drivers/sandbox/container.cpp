#include "drivers/sandbox/container.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "drivers/posix/capture.hpp"

namespace troupe {
namespace fs = std::filesystem;
using Kind = SandboxMount::Kind;
using Mounts = std::vector<SandboxMount>;

namespace {

// These options are given even where they are Podman's default, since an image or containers.conf
// could differ.
constexpr auto rules = std::to_array<const char*>({
    "--rm",
    "--pull=never",
    // The command gets the caller's own streams, and Podman keeps no copy of what it prints.
    "--log-driver=passthrough",
    // Without root, a container's user 0 is the operator, who must own what the job writes.
    "--userns=host",
    "--user=0:0",
    "--privileged=false",
    "--cap-drop=all",
    "--security-opt=no-new-privileges",
    // SELinux would otherwise want the operator's files relabelled.
    "--security-opt=label=disable",
    "--read-only",
    "--pid=private",
    "--ipc=private",
    "--uts=private",
    // Nothing of the host's is added.
    "--env-host=false",
    "--http-proxy=false",
    "--default-mounts-file=/dev/null",
    // Nothing else is started, or mounted.
    "--init=false",
    "--systemd=false",
    "--sdnotify=ignore",
    "--no-healthcheck",
    "--image-volume=ignore",
});

std::string escaped(const std::string& text, std::string_view special, char escape) {
  std::string result;
  for (const char character : text) {
    if (special.find(character) != std::string_view::npos) {
      result += escape;
    }
    result += character;
  }
  return result;
}

// The value of --mount is a line of CSV.
std::string field(const char* key, const std::string& value) {
  return fmt::format("\"{}={}\"", key, escaped(value, "\"", '"'));
}

// Podman's own overlays mark a replaced folder in a way that depends on the user and the storage
// driver. A volume takes the options that bubblewrap uses, so both leave the same layer.
std::string overlay_volume(const SandboxMount& mount) {
  const auto path = [](const fs::path& folder) { return escaped(folder, ",:\\", '\\'); };
  return "type=volume,volume-opt=type=overlay,volume-opt=device=overlay," +
         field("volume-opt", fmt::format("o=lowerdir={},upperdir={},workdir={},userxattr",
                                         path(mount.source), path(mount.upper), path(mount.work)));
}

std::string source_of(const SandboxMount& mount) {
  switch (mount.kind) {
    case Kind::writable: return "type=bind," + field("src", mount.source);
    case Kind::hidden: return "type=tmpfs,notmpcopyup,ro";
    case Kind::overlay: return overlay_volume(mount);
    case Kind::read_only:
    case Kind::omitted:  // Only the host's toolchains have omissions, and an image shows none.
    case Kind::link: break;
  }
  // The bind is not recursive, since mounts below it would stay writable.
  return "type=bind,ro,bind-nonrecursive," + field("src", mount.source);
}

fs::path destination_of(const SandboxMount& link) {
  return (link.target.parent_path() / link.source).lexically_normal();
}

// Podman takes one mount for each target, and makes no links. So what is mounted at a link's
// destination is mounted again in the link's place. An overlay cannot be, and the link is then left
// out.
std::map<fs::path, SandboxMount> by_target(const Mounts& mounts) {
  std::map<fs::path, SandboxMount> real;
  for (const auto& mount : mounts) {
    std::error_code ignored;
    if (mount.kind == Kind::read_only ? fs::exists(mount.source, ignored)
                                      : mount.kind != Kind::link) {
      real[mount.target] = mount;
    }
  }
  auto all = real;
  for (const auto& link : mounts) {
    const auto destination = destination_of(link);
    const auto is_behind = [&](const auto& entry) { return is_within(entry.first, destination); };
    if (link.kind != Kind::link || std::ranges::any_of(real, [&](const auto& entry) {
          return is_behind(entry) && entry.second.kind == Kind::overlay;
        })) {
      continue;
    }
    for (const auto& entry : real) {
      if (is_behind(entry)) {
        const auto rest = entry.first.lexically_relative(destination);
        all.emplace(rest == "." ? link.target : link.target / rest, entry.second);
      }
    }
  }
  return all;
}

}  // namespace

std::string container_name(const AttemptId& attempt) { return "troupe-" + label(attempt); }

Program podman_run(const Container& container, const SandboxLayout& layout, const Program& command,
                   int descriptors) {
  std::vector<std::string> args{"run",
                                "--name=" + container.name,
                                layout.host_network ? "--network=host" : "--network=none",
                                "--workdir=" + layout.cwd.lexically_normal().string(),
                                "--preserve-fds=" + std::to_string(descriptors - 3),
                                "--entrypoint=" + command.argv.front()};
  args.insert(args.end(), rules.begin(), rules.end());
  for (const auto& variable : command.env) {
    args.push_back("--env=" + variable);
  }
  for (const auto& [target, mount] : by_target(layout.mounts)) {
    args.push_back(fmt::format("--mount={},{}", source_of(mount), field("dst", target)));
  }
  args.push_back(container.image.id);
  args.insert(args.end(), command.argv.begin() + 1, command.argv.end());
  return podman_command(container.image.podman, std::move(args));
}

// An overlay cannot be mounted a second time in the place of a link.
bool podman_can_overlay(const fs::path& folder, const Mounts& mounts) {
  return std::ranges::none_of(mounts, [&](const auto& mount) {
    return mount.kind == Kind::link && is_within(folder, destination_of(mount));
  });
}

Result<Done> remove_container(const Host& host, const std::string& name) {
  const auto podman = host.find_executable("podman", "/");
  if (!podman) {
    return fail(Fault::not_found, "podman is not on the node's PATH");
  }
  const auto removal =
      podman_command(*podman, {"rm", "--force", "--time=0", "--volumes", "--ignore", name});
  return capture(removal, std::chrono::seconds(60)).and_then([](const Captured& ran) {
    return ran.exit_code == 0 ? Result<Done>() : fail(Fault::unavailable, ran.errors);
  });
}

}  // namespace troupe
