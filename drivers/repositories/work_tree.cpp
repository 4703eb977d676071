#include "drivers/repositories/work_tree.hpp"

#include <algorithm>
#include <ctime>
#include <ranges>

#include "drivers/git/index.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {
namespace {

using namespace layers;

fs::path remembered_index(const fs::path& checkout) { return checkout / ".git/troupe-index"; }

// A Spare names the parts of a work tree that is kept for reuse.
struct Spare {
  fs::path root;

  [[nodiscard]] fs::path files() const { return root / "files"; }
  [[nodiscard]] fs::path index() const { return root / "index"; }
  [[nodiscard]] fs::path attributes() const { return root / "attributes"; }
  [[nodiscard]] fs::path commit() const { return root / "commit"; }
  [[nodiscard]] fs::path copy() const { return root / "copy"; }
};

bool move(const fs::path& from, const fs::path& to) {
  return ::rename(from.c_str(), to.c_str()) == 0;
}

// Whoever renames a spare first owns it.
std::optional<Spare> claim(const Spares& spares, const fs::path& place,
                           const std::string& attributes) {
  for (const auto& name : names_in(spares.folder).value_or(Names{})) {
    const Spare spare{spares.folder / name};
    if (name.starts_with(spares.key + '-') && !spare.root.has_extension() &&
        read_regular_file(spare.attributes(), SIZE_MAX) == attributes && move(spare.root, place)) {
      return Spare{place};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string attributes_of(const Tree& tree) {
  std::string listed;
  for (const auto& [path, entry] : tree) {
    if (path.ends_with(".gitattributes")) {
      listed += entry.mode + ' ' + entry.id + '\t' + path + '\0';
    }
  }
  return listed;
}

Result<Done> take_spare(const CheckoutRequest& order, const std::string& attributes,
                        std::string& commit) {
  const auto& folder = order.folder;
  const auto place = folder.parent_path() / "spare";
  const auto cleared = remove_tree(folder).and_then([&](Done) { return make_folders(folder); });
  const auto spare =
      cleared && order.spares ? claim(*order.spares, place, attributes) : std::nullopt;
  if (!spare) {
    return cleared.and_then([&](Done) { return make_folder(folder / ".git"); });
  }
  move(spare->copy(), order.spares->copy);
  if (!move(spare->files(), folder) || !make_folder(folder / ".git") ||
      !move(spare->index(), folder / ".git/index")) {
    return system_failure("move " + place.string());
  }
  commit = read_regular_file(spare->commit(), SIZE_MAX).value_or("");
  return remove_tree(place);
}

Result<Done> remember_index(const fs::path& checkout) {
  std::set<fs::path> missing;
  return copy_tree(checkout / ".git/index", remembered_index(checkout), missing);
}

// Files are backdated, since git reads those that are as new as its index.
Result<Done> stamp_as_unchanged(const fs::path& checkout, const CheckoutRecord& record,
                                const Paths& paths) {
  if (paths.empty()) {
    return Done{};
  }
  const auto a_while_ago =
      std::chrono::nanoseconds(std::chrono::seconds(std::time(nullptr) - 60)).count();
  const auto file = checkout / ".git/index";
  return GitIndex::read(
             file, record.commit.size() == 64 ? Digest::Algorithm::sha256 : Digest::Algorithm::sha1)
      .and_then([&](GitIndex index) {
        for (const auto& entry : index.entries()) {
          const Fd folder =
              paths.contains(entry.path)
                  ? open_without_links(real_path(checkout) / parent_of(entry.path), O_DIRECTORY)
                  : Fd();
          if (folder && set_mtime(leaf_of(entry.path), a_while_ago, folder.get())) {
            index.set_stamp(entry, stamp_of(stat_entry(leaf_of(entry.path), folder.get())));
          }
        }
        return index.write(file);
      });
}

Result<Done> remove_with_folders(const fs::path& checkout, const std::string& path) {
  if (!open_without_links(real_path(checkout) / parent_of(path), O_DIRECTORY)) {
    return Done{};
  }
  return remove_entry(checkout / path).map([&](Done) {
    for (auto above = parent_of(path);
         !above.empty() && ::rmdir((checkout / above).c_str()) == 0;) {
      above = parent_of(above);
    }
    return Done{};
  });
}

// git restores whatever is missing, so all that is not the commit's own is simply removed.
void give_back(const fs::path& checkout, const Spares& spares) {
  const Spare spare{checkout.parent_path() / "spare"};
  const auto record = load_checkout_record(checkout);
  if (!record || !remove_tree(spare.root) || !make_folders(spare.files()) ||
      !move(remembered_index(checkout), spare.index())) {
    static_cast<void>(remove_tree(spare.root));
    return;
  }
  auto foreign_paths = pinned_paths(record->pinned);
  foreign_paths.insert(record->rewritten.begin(), record->rewritten.end());
  foreign_paths.insert(record->submodules.begin(), record->submodules.end());
  bool whole = std::ranges::all_of(foreign_paths, [&](const auto& path) {
    return remove_with_folders(checkout, path).has_value();
  });
  const auto names = names_in(checkout);
  for (const auto& name : names.value_or(Names{})) {
    whole = whole && (name == ".git" || move(checkout / name, spare.files() / name));
  }
  move(spares.copy, spare.copy());
  if (whole && names && write_file(spare.attributes(), record->attributes) &&
      (!foreign_paths.empty() || write_file(spare.commit(), record->commit)) &&
      make_folders(spares.folder)) {
    move(spare.root,
         spares.folder / (spares.key + '-' + std::to_string(stat_entry(spare.root).inode)));
  }
  static_cast<void>(remove_tree(spare.root));
  prune_cache(spares.folder);
}

}  // namespace troupe::repositories
