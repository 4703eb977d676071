#include "drivers/sandbox/toolchain_homes.hpp"

#include <array>

#include "drivers/posix/environment.hpp"
#include "drivers/sandbox/mounts.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

struct ToolHome {
  const char* variable;  // This variable of the node moves the home, if it is set.
  const char* usual;     // This is the usual place, within the user's home.
  const char* shown;     // Only this part is shown, since tokens and settings lie beside it.
  const char* versions;  // This pattern finds the installations in that part.
};

constexpr auto tool_homes = std::to_array<ToolHome>({
    {"UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ".", "*"},
    {"PYENV_ROOT", ".pyenv", "versions", "*"},
    {"RYE_HOME", ".rye", "py", "*"},
    {"POETRY_DATA_DIR", ".local/share/pypoetry", "python", "*"},
    {"PDM_PYTHON_INSTALL_ROOT", ".local/share/pdm/python", ".", "*"},
    {"NVM_DIR", ".nvm", "versions", "*/*"},
    {"FNM_DIR", ".local/share/fnm", "node-versions", "*/installation"},
    {"VOLTA_HOME", ".volta", "tools/image", "*/*"},
    {"RBENV_ROOT", ".rbenv", "versions", "*"},
    {"SDKMAN_DIR", ".sdkman", "candidates", "*/*"},
    {"ASDF_DATA_DIR", ".asdf", "installs", "*/*"},
    {"MISE_DATA_DIR", ".local/share/mise", "installs", "*/*"},
});

// Each browser is named, since Playwright keeps profiles with the user's logins beside them.
constexpr const char* playwright_cache = ".cache/ms-playwright";
constexpr auto playwright_browsers = std::to_array<const char*>(
    {"chromium-*", "chromium_headless_shell-*", "firefox-*", "webkit-*", "ffmpeg-*"});

// Debian's Maven cannot start without the first two. Chromium's script fails unless its folder has
// a file, and the others there may hold keys.
constexpr auto tool_files_in_etc = std::to_array<const char*>(
    {"/etc/maven/m2.conf", "/etc/maven/logging", "/etc/chromium.d/README"});

fs::path tool_home(const char* variable, const char* usual) {
  const auto moved = env_value(variable).value_or("");
  const auto data = env_value("XDG_DATA_HOME").value_or("");
  if (moved.starts_with('/')) {
    return moved;
  }
  return data.starts_with('/') && is_within(usual, ".local/share")
             ? data / fs::path(usual).lexically_relative(".local/share")
             : fs::path(env_value("HOME").value_or("/")) / usual;
}

fs::path playwright_home() { return tool_home("PLAYWRIGHT_BROWSERS_PATH", playwright_cache); }

}  // namespace

fs::path rustup_home() { return tool_home("RUSTUP_HOME", ".rustup"); }

std::set<fs::path> show_toolchain_homes(std::vector<SandboxMount>& mounts) {
  std::set<fs::path> installations;
  for (const auto& [variable, usual, shown, versions] : tool_homes) {
    const auto folder = tool_home(variable, usual) / shown;
    const auto found = find_matches(folder, versions);
    if (!found.empty() && !holds_home(resolved(folder))) {
      show_path(folder, mounts);
      installations.insert(resolved(folder));
      installations.insert(found.begin(), found.end());
    }
  }
  for (const char* pattern : playwright_browsers) {
    for (const auto& browser : find_matches(playwright_home(), pattern)) {
      if (!holds_home(browser)) {
        show_path(browser, mounts);
        installations.insert(browser);
      }
    }
  }
  for (const char* file : tool_files_in_etc) {
    show_path(file, mounts);
  }
  return installations;
}

std::map<fs::path, fs::path> toolchain_links(const std::vector<SandboxMount>& mounts) {
  std::map<fs::path, fs::path> links;
  if (is_covered(rustup_home() / "toolchains", mounts)) {
    for (const char* name : {"toolchains", "settings.toml"}) {
      links[fs::path(".rustup") / name] = rustup_home() / name;
    }
  }
  const auto browsers = resolved(playwright_home());
  for (const auto& mount : mounts) {
    if (!browsers.empty() && mount.target.parent_path() == browsers) {
      links[playwright_cache / mount.target.filename()] = mount.target;
    }
  }
  return links;
}

}  // namespace troupe
