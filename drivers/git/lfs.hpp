#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Git LFS keeps a pointer in the commit, and the contents in a store beside git's objects.
namespace troupe::lfs {

constexpr std::size_t max_pointer_size = 1024;

// Returns the id of the object that these bytes point to, or nothing unless they are a pointer.
std::optional<std::string> pointed_to(std::string_view bytes);

// `store` is a repository's lfs/objects.
std::filesystem::path object_path(const std::filesystem::path& store, const std::string& id);

// Lists the ids in a store, and follows no link.
std::vector<std::string> objects_in(const std::filesystem::path& store);

// Whether the file's hash matches its id.
bool is_intact(const std::filesystem::path& file, const std::string& id);

// Returns the settings that `git lfs install` writes.
std::vector<std::pair<std::string, std::string>> filter_settings();

}  // namespace troupe::lfs
