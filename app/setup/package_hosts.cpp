#include "app/setup/package_hosts.hpp"

#include <array>
#include <string_view>

#include "drivers/posix/files.hpp"
#include "messages/text/strings.hpp"

namespace troupe::setup {
namespace {

constexpr std::size_t max_lock_file = 32UL << 20;
constexpr std::string_view scheme = "https://";

struct LockFile {
  const char* name;
  std::string_view key;  // This text precedes a package's URL, and no other link.
};

constexpr auto lock_files = std::to_array<LockFile>({
    {"package-lock.json", "\"resolved\""},
    {"yarn.lock", "resolved"},
    {"pnpm-lock.yaml", "tarball"},
    {"uv.lock", "registry"},
    {"uv.lock", "url"},
    {"poetry.lock", "url"},
    {"Pipfile.lock", "\"url\""},
    {"requirements.txt", "index-url"},
    {"Cargo.lock", "sparse+"},
    {"Gemfile.lock", "remote"},
});

// Returns the host of the URL after the key, without any user or password. It is empty if there is
// no URL.
std::string_view host_in(std::string_view line, std::string_view key) {
  const auto url = line.find(scheme, line.find(key));
  if (url == std::string_view::npos) {
    return {};
  }
  auto host = line.substr(url + scheme.size());
  host = host.substr(0, host.find_first_of("/\"' \r"));
  return host.substr(host.rfind('@') + 1);
}

}  // namespace

std::set<std::string> package_hosts(const std::filesystem::path& folder) {
  std::set<std::string> hosts;
  for (const auto& [name, key] : lock_files) {
    const auto text = read_regular_file(folder / name, max_lock_file).value_or("");
    for (const auto line : reading::split(text, '\n')) {
      if (const auto host = host_in(line, key); reading::is_word(host, ".-:")) {
        hosts.insert(reading::lower_case(host));
      }
    }
  }
  return hosts;
}

}  // namespace troupe::setup
