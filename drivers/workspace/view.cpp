#include "drivers/workspace/view.hpp"

#include <ranges>

#include <sys/stat.h>
#include <sys/xattr.h>

#include "drivers/workspace/tree.hpp"

namespace troupe::layers {

bool is_opaque(const fs::path& folder) {
  char value = 0;
  return ::lgetxattr(folder.c_str(), "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

View::View(const LayerFolder& layer, const Origin& origin)
    : root_(real_path(layer.view())),
      lower_(origin.copied ? std::nullopt : std::optional(origin.request.folder)) {}

Version View::below(const std::string& path) const {
  if (!lower_) {
    return {};
  }
  return look_at(leaf_of(path), open_without_links(*lower_ / parent_of(path), O_DIRECTORY).get());
}

Version View::at(const std::string& path) const {
  const auto parent = parent_of(path);
  if (!path.empty() && !opened_.contains(parent) && at(parent).kind != Kind::folder) {
    return {};
  }
  const auto own = look_at(root_ / path);
  if (own.kind == Kind::absent) {
    return below(path);
  }
  return own.kind == Kind::special ? Version{} : own;
}

fs::path View::source(const std::string& path) const {
  return (lower_ && look_at(root_ / path).kind == Kind::absent ? *lower_ : root_) / path;
}

Paths View::names(const std::string& folder) const {
  if (at(folder).kind != Kind::folder) {
    return {};
  }
  auto all = names_in(root_ / folder).value_or(Paths{});
  if (lower_) {
    all.merge(names_in(*lower_ / folder).value_or(Paths{}));
  }
  std::erase_if(all,
                [&](const auto& name) { return at(child_of(folder, name)).kind == Kind::absent; });
  return all;
}

// The device 0:0 is an overlay's mark of a deletion, which anyone may make. With nothing below it,
// it could show up in a listing.
Result<Done> View::mask(const std::string& path) {
  if (below(path).kind != Kind::absent && ::mknod((root_ / path).c_str(), S_IFCHR, 0) != 0) {
    return system_failure("create " + (root_ / path).string());
  }
  return Done{};
}

Result<Done> View::open(const std::string& folder) {
  if (opened_.contains(folder)) {
    return Done{};
  }
  const auto shown = at(folder);
  const bool is_new = shown.kind != Kind::folder;
  Result<Done> going = Done{};
  if (look_at(root_ / folder).kind != Kind::folder || is_new) {
    going = vacate(folder).and_then(troupe::make_folder);
  } else if (!folder.empty()) {
    going = open(parent_of(folder));
  }
  if (!going) {
    return going;
  }
  ::chmod((root_ / folder).c_str(), S_IRWXU);
  opened_[folder] = is_new ? Version{.mode = 0755} : shown;
  if (is_new && below(folder).kind == Kind::folder) {
    for (const auto& name : names(folder)) {
      going = going.and_then([&](Done) { return mask(child_of(folder, name)); });
    }
  }
  return going;
}

Result<fs::path> View::vacate(const std::string& path) {
  const auto file = root_ / path;
  return open(parent_of(path))
      .and_then([&](Done) -> Result<Done> {
        if (look_at(file).kind != Kind::folder) {
          ::unlink(file.c_str());
          return Done{};
        }
        opened_.erase(path);
        erase_below(opened_, path);
        ::chmod(file.c_str(), S_IRWXU);
        return remove_tree(file);
      })
      .map([&](Done) { return root_ / path; });
}

Result<Done> View::remove(const std::string& path) {
  if (at(path).kind == Kind::absent) {
    return Done{};
  }
  return vacate(path).and_then([&](const auto&) { return mask(path); });
}

Result<Done> View::make_folder(const std::string& path, std::uint32_t mode) {
  return open(path).map([&](Done) {
    opened_.at(path).mode = mode;
    return Done{};
  });
}

Result<Done> View::close() {
  for (const auto& [path, version] : std::views::reverse(opened_)) {
    const auto folder = root_ / path;
    if ((version.mtime != 0 && !set_mtime(folder, version.mtime)) ||
        ::chmod(folder.c_str(), version.mode) != 0) {
      return system_failure("write " + folder.string());
    }
  }
  opened_.clear();
  return Done{};
}

}  // namespace troupe::layers
