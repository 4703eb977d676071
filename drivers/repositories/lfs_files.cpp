// Pointers are replaced without git's filter, since git-lfs would then fetch from wherever the
// commit's .lfsconfig says.

#include "drivers/repositories/lfs_files.hpp"

#include <sys/time.h>

#include "drivers/git/lfs.hpp"
#include "drivers/repositories/work_tree.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {

bool uses_lfs(Git& git, const Tree& tree) {
  constexpr std::size_t max_attributes = 16UL << 20;
  Ids files;
  for (const auto& [path, entry] : tree) {
    if (path.ends_with(".gitattributes")) {
      files.insert(entry.id);
    }
  }
  bool found = false;
  read_blobs(git, files, max_attributes, [&](const auto& /*id*/, std::string_view text) {
    found = found || text.find("filter=lfs") != std::string::npos;
  });
  return found;
}

Paths replace_pointers(Git& git, const fs::path& checkout, const CheckoutRecord& record) {
  Paths replaced;
  Paths missing;
  for (const auto& path :
       layers::paths_in(git.run({"ls-files", "-z", "--", ":(attr:filter=lfs)"}))) {
    const auto file = checkout / path;
    const auto id = lfs::pointed_to(read_regular_file(file, lfs::max_pointer_size).value_or(""));
    const Fd contents =
        id ? open_regular_file(lfs::object_path(lfs_store(checkout / ".git"), *id)) : Fd();
    if (contents) {
      git.then([&] {
        // The file is replaced, as git would, so that its folder shows the change.
        const auto mode = layers::stat_entry(file).mode;
        ::unlink(file.c_str());
        const Fd pointer(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
        return pointer && layers::copy_contents(contents.get(), pointer.get())
                   ? Result<Done>()
                   : system_failure("write " + file.string());
      });
      replaced.insert(path);
    } else if (id) {
      missing.insert(path);
    }
  }
  git.then([&] { return stamp_as_unchanged(checkout, record, replaced); });
  return missing;
}

// The pointers are read from git, since a spare work tree has the contents in their place.
void mark_lfs_objects_used(Git& git, const fs::path& store) {
  Ids pointers;
  for (const auto& entry :
       layers::split(git.run({"ls-files", "--stage", "-z", "--", ":(attr:filter=lfs)"}), '\0')) {
    pointers.insert(layers::split(entry, ' ').at(1));  // An entry is "MODE ID STAGE\tPATH".
  }
  read_blobs(git, pointers, lfs::max_pointer_size, [&](const auto& /*id*/, std::string_view text) {
    if (const auto id = lfs::pointed_to(text)) {
      ::utimes(lfs::object_path(store, *id).c_str(), nullptr);
    }
  });
}

}  // namespace troupe::repositories
