#include "drivers/sandbox/layout.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <map>
#include <string_view>
#include <system_error>

#include "drivers/posix/files.hpp"

namespace troupe {
namespace fs = std::filesystem;
using Kind = SandboxMount::Kind;

namespace {

constexpr auto system_folders = std::to_array<const char*>(
    {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/etc/ssl/certs",
     "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/certs"});

// Entries of /etc are shown if their names start with one of these. This is an allowlist, since a
// job of a node that runs as root owns /etc/shadow, and files such as npmrc hold tokens.
constexpr auto harmless_in_etc = std::to_array<std::string_view>(
    {"alternatives", "ld.so.c", "fonts", "java", "python3", "perl", "terminfo"});
constexpr auto harmless_files =
    std::to_array<const char*>({"passwd", "group", "nsswitch.conf", "hosts", "resolv.conf",
                                "localtime", "os-release", "protocols", "services"});

std::vector<SandboxMount> find_system_mounts() {
  std::vector<SandboxMount> mounts;
  std::error_code error;
  for (const fs::path path : system_folders) {
    if (path.parent_path() == "/" && fs::is_symlink(path, error)) {
      mounts.push_back({Kind::link, path, fs::read_symlink(path, error)});
    } else if (fs::exists(path, error)) {
      mounts.push_back({Kind::read_only, path, path});
    }
  }
  for (const char* settings : {"/usr/etc", "/usr/local/etc"}) {
    if (fs::is_directory(fs::symlink_status(settings, error))) {
      mounts.push_back({Kind::hidden, settings});
    }
  }
  for (fs::directory_iterator entry("/etc", error), end; !error && entry != end;
       entry.increment(error)) {
    const auto name = entry->path().filename().string();
    std::error_code dangling;
    if (entry->exists(dangling) &&
        (std::ranges::find(harmless_files, name) != harmless_files.end() ||
         std::ranges::any_of(harmless_in_etc,
                             [&](auto start) { return name.starts_with(start); }))) {
      mounts.push_back({Kind::read_only, entry->path(), entry->path()});
    }
  }
  return mounts;
}

bool is_omission(const SandboxMount& mount) { return mount.kind == Kind::omitted; }

// Each entry of a rebuilt folder costs a mount.
constexpr std::size_t max_rebuilt_entries = 32;

// A mount on a file is gone once the host saves that file anew, and some tools reject an empty
// settings file. So the folder is rebuilt without the files, unless it is too large for that.
void omit_files(const fs::path& folder, const Names& omitted, std::vector<SandboxMount>& mounts) {
  const auto names = names_in(folder);
  if (!names || names->size() > max_rebuilt_entries) {
    for (const auto& name : omitted) {
      mounts.push_back({Kind::omitted, folder / name});
    }
    return;
  }
  std::erase_if(mounts, [&](const auto& mount) { return mount.target == folder; });
  mounts.push_back({Kind::hidden, folder});
  for (const auto& name : *names) {
    const auto entry = folder / name;
    if (!omitted.contains(name) && std::ranges::count(mounts, entry, &SandboxMount::target) == 0) {
      std::error_code no_link;
      const auto text = fs::read_symlink(entry, no_link);
      mounts.push_back(no_link ? SandboxMount{Kind::read_only, entry, entry}
                               : SandboxMount{Kind::link, entry, text});
    }
  }
}

// Turns omissions into mounts.
void apply_omissions(std::vector<SandboxMount>& mounts) {
  const auto omitted = omitted_paths(mounts);
  std::erase_if(mounts, is_omission);
  std::map<fs::path, Names> files;  // Each folder comes after those above it.
  for (const auto& path : omitted) {
    std::error_code missing;
    if (const auto status = fs::symlink_status(path, missing); fs::is_directory(status)) {
      mounts.push_back({Kind::hidden, path});
    } else if (fs::is_regular_file(status)) {
      files[path.parent_path()].insert(path.filename());
    }
  }
  for (const auto& [folder, names] : files) {
    omit_files(folder, names, mounts);
  }
}

std::vector<std::string> options_for(const SandboxMount& mount) {
  switch (mount.kind) {
    case Kind::writable: return {"--bind", mount.source, mount.target};
    case Kind::link: return {"--symlink", mount.source, mount.target};
    case Kind::hidden: return {"--tmpfs", mount.target};
    // A plain bind forbids devices, and reading the file would then be an error.
    case Kind::omitted: return {"--dev-bind", "/dev/null", mount.target};
    case Kind::overlay:
      return {"--overlay-src", mount.source, "--overlay", mount.upper, mount.work, mount.target};
    case Kind::read_only: break;
  }
  return {"--ro-bind-try", mount.source, mount.target};
}

}  // namespace

std::vector<SandboxMount> system_mounts() {
  static const auto mounts = find_system_mounts();
  return mounts;
}

const SandboxMount* mount_at(const fs::path& path, const std::vector<SandboxMount>& mounts) {
  const SandboxMount* top = nullptr;
  for (const auto& mount : mounts) {
    if (is_within(path, mount.target) && (top == nullptr || is_within(mount.target, top->target))) {
      top = &mount;
    }
  }
  return top;
}

std::vector<fs::path> omitted_paths(std::vector<SandboxMount> mounts) {
  const auto omissions = std::ranges::stable_partition(mounts, std::not_fn(is_omission));
  const std::vector wanted(omissions.begin(), omissions.end());
  mounts.erase(omissions.begin(), omissions.end());
  std::vector<fs::path> paths;
  for (const auto& omission : wanted) {
    const auto* above = mount_at(omission.target, mounts);
    if (above != nullptr && above->kind == Kind::read_only && above->source == above->target &&
        above->target != omission.target) {
      paths.push_back(omission.target);
    }
  }
  return paths;
}

std::vector<std::string> bubblewrap_options(SandboxLayout layout) {
  std::vector<std::string> options{
      "--unshare-all", "--unshare-user", "--cap-drop", "ALL",   "--die-with-parent",
      "--new-session", "--as-pid-1",     "--proc",     "/proc", "--dev",
      "/dev",          "--chdir",        layout.cwd};
  // bubblewrap leaves /proc/sys writable, and the kernel lets root write there without any
  // capability.
  options.insert(options.end(), {"--ro-bind", "/proc/sys", "/proc/sys"});
  if (layout.host_network) {
    options.emplace_back("--share-net");
  }
  apply_omissions(layout.mounts);
  std::ranges::stable_sort(layout.mounts, {}, [](const SandboxMount& mount) {
    return std::distance(mount.target.begin(), mount.target.end());
  });
  for (const auto& mount : layout.mounts) {
    std::ranges::move(options_for(mount), std::back_inserter(options));
  }
  // These folders become read-only last, since mount points had to be made in them.
  for (const auto& mount : layout.mounts) {
    if (mount.kind == Kind::hidden) {
      options.insert(options.end(), {"--remount-ro", mount.target});
    }
  }
  options.insert(options.end(), {"--remount-ro", "/"});
  return options;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

}  // namespace troupe
