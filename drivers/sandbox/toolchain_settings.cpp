#include "drivers/sandbox/toolchain_settings.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <string_view>
#include <system_error>
#include <vector>

#include <fnmatch.h>

#include "drivers/posix/files.hpp"
#include "drivers/sandbox/mounts.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

// The patterns below are relative to an installation's top folder.

// Version managers and packagers keep further installations in these folders.
constexpr auto nested_installations = std::to_array<const char*>(
    {"versions/*", "versions/node/*", "installs/*/*", "candidates/*/*", "envs/*", "venvs/*",
     "libexec", "go", "apache-maven-*", "gradle-*"});

constexpr auto settings = std::to_array<const char*>({
    // Any tool
    ".env",
    ".netrc",
    // Python
    "pip.conf",
    ".pypirc",
    "uv.toml",
    "bin/postactivate",
    "bin/preactivate",
    "lib/python*/distutils/distutils.cfg",
    // conda
    ".condarc",
    "condarc",
    "condarc.d",
    ".mambarc",
    "conda-meta/state",
    "etc/conda/activate.d/env_vars.sh",
    "pkgs/urls",
    "pkgs/urls.txt",
    // Node.js
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    "etc/npmrc",
    "etc/yarnrc",
    "lib/node_modules/npm/npmrc",
    "lib/node_modules/npm/.npmrc",
    "node_modules/npm/npmrc",
    "share/nodejs/npm/npmrc",
    // Ruby
    "etc/gemrc",
    ".bundle/config",
    // Java, Maven and Gradle
    "conf/management/jmxremote.password",
    "conf/settings.xml",
    "conf/settings-security.xml",
    "gradle.properties",
    "init.d/*.gradle",
    "init.d/*.gradle.kts",
    // Go
    "go.env",
    // PHP's Composer
    "auth.json",
});

// Other programs have files of these names too, so they count only in Cargo's home.
constexpr auto cargo_settings =
    std::to_array<const char*>({"credentials", "credentials.toml", "config", "config.toml"});

// Go and npm come with settings files that they need, and that consist of such lines.
constexpr auto stock_lines = std::to_array<const char*>(
    {"GOPROXY=https://proxy.golang.org,direct", "GOPROXY=direct", "GOSUMDB=sum.golang.org",
     "GOSUMDB=off", "GOTOOLCHAIN=*", "prefix=*", "globalconfig=*", "globalignorefile=*",
     "update-notifier=*"});

constexpr std::size_t max_stock_bytes = 4096;

bool matches(const char* pattern, const std::string& text) {
  return ::fnmatch(pattern, text.c_str(), FNM_PERIOD) == 0;
}

bool is_stock_line(std::string line) {
  std::erase_if(line, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
  if (line.empty() || line.starts_with('#') || line.starts_with(';')) {
    // A setting that is commented out may still hold a secret.
    return line.find_first_of("=@") == std::string::npos;
  }
  return std::ranges::any_of(stock_lines, [&](const char* stock) { return matches(stock, line); });
}

// A file that holds nothing of the user's stays visible, which also saves mounts.
bool is_stock(const fs::path& file) {
  const auto text = read_regular_file(file, max_stock_bytes);
  if (!text || text->size() == max_stock_bytes) {
    return false;
  }
  std::istringstream lines(*text);
  for (std::string line; std::getline(lines, line);) {
    if (!is_stock_line(line)) {
      return false;
    }
  }
  return true;
}

class Search {
 public:
  void visit(const fs::path& installation) {
    if (!visited_.insert(installation).second) {
      return;
    }
    for (const char* pattern : settings) {
      add(installation, pattern);
    }
    if (installation.filename().native().ends_with("cargo") ||
        !find_matches(installation, "bin/cargo").empty()) {
      for (const char* pattern : cargo_settings) {
        add(installation, pattern);
      }
    }
    for (const char* pattern : nested_installations) {
      for (const auto& nested : find_matches(installation, pattern)) {
        if (std::error_code ignored; fs::is_directory(nested, ignored)) {
          visit(nested);
        }
      }
    }
  }

  std::set<fs::path> found() && { return std::move(found_); }

 private:
  void add(const fs::path& installation, const char* pattern) {
    for (const auto& path : find_matches(installation, pattern)) {
      // A folder such as `.env` or `config` is no settings file, and may be a toolchain itself.
      std::error_code ignored;
      if (fs::is_directory(path, ignored) ? std::string_view(pattern).ends_with(".d")
                                          : !is_stock(path)) {
        found_.insert(path);
      }
    }
  }

  std::set<fs::path> visited_;
  std::set<fs::path> found_;
};

}  // namespace

std::set<fs::path> toolchain_settings(const std::set<fs::path>& installations) {
  Search search;
  for (const auto& installation : installations) {
    search.visit(installation);
  }
  return std::move(search).found();
}

}  // namespace troupe
