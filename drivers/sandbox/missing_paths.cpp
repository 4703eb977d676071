#include "drivers/sandbox/missing_paths.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include <fmt/format.h>

#include "drivers/json.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/sandbox/mounts.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

constexpr std::size_t max_missing_paths = 5;

bool has_mode(const fs::path& path, fs::perms mode) {
  std::error_code ignored;
  return (fs::status(path, ignored).permissions() & mode) != fs::perms::none;
}

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && has_mode(path, fs::perms::owner_exec);
}

// A program needs the libraries beside its `bin`, but every program keeps its data in `.local`.
fs::path installation_of(const fs::path& program) {
  auto prefix = program.parent_path().parent_path();
  return program.parent_path().filename() == "bin" && prefix.filename() != ".local" &&
                 !holds_home(prefix)
             ? prefix
             : program;
}

bool may_hold_secrets(const fs::path& path) {
  constexpr auto system_places =
      std::to_array<const char*>({"/etc", "/run", "/proc", "/sys", "/dev"});
  const auto home = resolved(env_value("HOME").value_or("/"));
  return !has_mode(path, fs::perms::others_read) || holds_home(path) ||
         (is_within(path, home) && path.lexically_relative(home).native().starts_with('.')) ||
         std::ranges::any_of(system_places, [&](auto place) { return is_within(path, place); });
}

// Returns the paths to mount, so that both the links on the way to `target` and its end are there.
std::vector<fs::path> mounts_for_target(const fs::path& target,
                                        const std::vector<SandboxMount>& mounts) {
  const auto real = resolved(target);
  if (real.empty() || (!is_program(real) && may_hold_secrets(real))) {
    return {};
  }
  std::vector<fs::path> paths;
  if (!is_covered(real, mounts)) {
    paths.push_back(is_program(real) ? installation_of(real) : real);
  }
  std::vector<SandboxMount> way;
  show_path(target, way);
  if (std::ranges::any_of(way, [&](const SandboxMount& step) {
        return !is_covered(step.target, mounts) &&
               (paths.empty() || !is_within(step.target, paths.front()));
      })) {
    paths.push_back(target);
  }
  return paths;
}

// A JSON string is one of YAML too, and has no control character in it.
std::string yaml_string(const fs::path& path) { return to_text(Json(path.string())); }

}  // namespace

std::vector<MissingPath> missing_paths(const fs::path& folder, const std::set<std::string>& links,
                                       const std::vector<SandboxMount>& mounts,
                                       const std::set<fs::path>& hidden) {
  const auto is_off_limits = [&](const fs::path& path) {
    const auto real = resolved(path);
    return is_within(folder, real) ||
           std::ranges::any_of(hidden, [&](const auto& each) { return is_within(real, each); });
  };
  std::vector<MissingPath> missing;
  for (const auto& link : links) {
    std::error_code gone;
    const auto path = folder / link;
    const auto target = (path.parent_path() / fs::read_symlink(path, gone)).lexically_normal();
    if (gone || is_within(target, folder)) {
      continue;
    }
    auto needed = mounts_for_target(target, mounts);
    if (!needed.empty() && std::ranges::none_of(needed, is_off_limits)) {
      missing.push_back({link, target, std::move(needed)});
    }
    if (missing.size() == max_missing_paths) {
      break;
    }
  }
  return missing;
}

std::string mounts_advice(const std::vector<MissingPath>& missing, std::vector<Mount> granted) {
  if (missing.empty()) {
    return "";
  }
  std::vector<std::string> links;
  for (const auto& [link, target, mounts] : missing) {
    links.push_back(yaml_string(link) + " links to " + yaml_string(target));
    for (const auto& path : mounts) {
      if (std::ranges::count(granted, path, &Mount::path) == 0) {
        granted.push_back({path});
      }
    }
  }
  std::vector<std::string> items;
  for (const auto& [path, writable] : granted) {
    items.push_back(writable ? "{path: " + yaml_string(path) + ", writable: true}"
                             : yaml_string(path));
  }
  return fmt::format("{}, which the sandbox does not show; to show it, give the run mounts: [{}]",
                     fmt::join(links, " and "), fmt::join(items, ", "));
}

}  // namespace troupe
