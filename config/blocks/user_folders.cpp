#include "config/blocks/user_folders.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include <pwd.h>
#include <unistd.h>

#include "config/blocks/settings.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> folder_from_environment(const char* variable) {
  const char* folder = std::getenv(variable);
  return folder != nullptr && *folder == '/' ? std::optional<fs::path>(folder) : std::nullopt;
}

// The hash is FNV-1a. Any change to this name would cut every project off from its history.
std::string state_name(const fs::path& root) {
  std::error_code error;
  const auto resolved = fs::canonical(root, error);
  const auto& real = error ? root : resolved;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : real.native()) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  auto name = real.filename().string().substr(0, 24);
  std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '-');
  name.erase(0, name.find_first_not_of('-'));
  std::ostringstream text;
  text << (name.empty() ? "project" : name) << '-' << std::hex << std::setfill('0') << std::setw(16)
       << hash;
  return text.str();
}

fs::path named_state(const Value& state, const fs::path& root) {
  if (state) {
    return as_path(state, root).value_or("");
  }
  if (const auto folder = folder_of_states()) {
    return *folder / state_name(root);
  }
  state.reject("has no default, since there is no home folder; set it, or set HOME");
  return {};
}

}  // namespace

std::optional<fs::path> home_folder() {
  if (auto home = folder_from_environment("HOME")) {
    return home;
  }
  passwd entry{};
  passwd* found = nullptr;
  std::string buffer(16'384, '\0');
  getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? std::optional<fs::path>(entry.pw_dir) : std::nullopt;
}

// The result is a real path, since a sandbox can mount the attempts' folders only there.
std::optional<fs::path> folder_of_states() {
  if (const auto folder = folder_from_environment("XDG_STATE_HOME")) {
    return *folder / "troupe";
  }
  const auto home = home_folder();
  return home ? std::optional(*home / ".local/state/troupe") : std::nullopt;
}

fs::path read_state(const Value& state, const fs::path& root) {
  const auto named = named_state(state, root);
  std::error_code unreadable;
  const auto real = fs::weakly_canonical(named, unreadable);
  return unreadable ? named : real;
}

}  // namespace troupe::reading
