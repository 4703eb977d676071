#include "drivers/git/lfs.hpp"

#include "drivers/git/digest.hpp"
#include "drivers/git/names.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::lfs {
namespace fs = std::filesystem;

namespace {

constexpr std::size_t id_size = 64;

Names names_in_real_folder(const fs::path& folder) {
  std::error_code missing;
  return fs::is_directory(fs::symlink_status(folder, missing)) ? names_in(folder).value_or(Names{})
                                                               : Names{};
}

}  // namespace

std::optional<std::string> pointed_to(std::string_view bytes) {
  constexpr std::string_view key = "\noid sha256:";
  if (bytes.size() >= max_pointer_size || !bytes.starts_with("version https://git-lfs.")) {
    return std::nullopt;
  }
  const auto at = bytes.find(key);
  const auto id = at == std::string_view::npos ? "" : bytes.substr(at + key.size(), id_size);
  return id.size() == id_size && is_object_id(id) ? std::optional(std::string(id)) : std::nullopt;
}

fs::path object_path(const fs::path& store, const std::string& id) {
  return store / id.substr(0, 2) / id.substr(2, 2) / id;
}

std::vector<std::string> objects_in(const fs::path& store) {
  std::vector<std::string> ids;
  for (const auto& first : names_in_real_folder(store)) {
    for (const auto& second : names_in_real_folder(store / first)) {
      for (const auto& id : names_in_real_folder(store / first / second)) {
        if (id.size() == id_size && object_path(store, id) == store / first / second / id) {
          ids.push_back(id);
        }
      }
    }
  }
  return ids;
}

bool is_intact(const fs::path& file, const std::string& id) {
  const Fd fd = open_regular_file(file);
  Digest digest(Digest::Algorithm::sha256);
  for (std::string chunk; fd && !(chunk = read_up_to(fd.get(), 1UL << 20)).empty();) {
    digest.add(chunk);
  }
  return fd && digest.hex() == id;
}

std::vector<std::pair<std::string, std::string>> filter_settings() {
  return {{"filter.lfs.clean", "git-lfs clean -- %f"},
          {"filter.lfs.smudge", "git-lfs smudge -- %f"},
          {"filter.lfs.process", "git-lfs filter-process"},
          {"filter.lfs.required", "true"}};
}

}  // namespace troupe::lfs
