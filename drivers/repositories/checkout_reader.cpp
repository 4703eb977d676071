#include "drivers/repositories/checkout_reader.hpp"

#include <fmt/core.h>

#include "drivers/workspace/view.hpp"

namespace troupe::repositories {

CheckoutReader::CheckoutReader(const fs::path& program, fs::path checkout)
    : checkout_(std::move(checkout)),
      git_(hosted_git(program)),
      record_(load_checkout_record(checkout_).value_or(CheckoutRecord{})) {
  enter(git_, {checkout_ / ".git"});
  if (record_.commit.empty()) {
    git_.refuse("the checkout " + checkout_.string() + " is gone");
  }
}

Edits CheckoutReader::edits(const std::string& before, const std::string& after) {
  return before == after ? Edits{} : edits_between(git_, before, after);
}

// Editing a tree leaves a ref, which must not be among those that jobs see.
std::string CheckoutReader::commit_with(const std::string& base, const Tree& entries) {
  enter(git_, own_place(checkout_));
  const auto person = fmt::format("Troupe <troupe@localhost> {} +0000", record_.time);
  const auto text =
      fmt::format("tree {0}\nparent {1}\nauthor {2}\ncommitter {2}\n\nAdd only the tests\n",
                  edited_tree(git_, base, entries), base, person);
  auto commit = git_.line({"hash-object", "-t", "commit", "-w", "--stdin"}, {.input = text});
  enter(git_, {checkout_ / ".git"});
  return commit;
}

// A pinned file that the view lacks is hidden, and stays so.
void CheckoutReader::unpin(const fs::path& view) {
  layers::View files(view);
  Paths paths;
  for (const auto& [path, id] : record_.pinned) {
    if (!path.starts_with(".troupe/") && (id.empty() || layers::has_contents(files.at(path)))) {
      paths.insert(path);
      git_.then([&] { return id.empty() ? Done{} : files.remove(path); });
    }
  }
  git_.then([&] { return files.close(); });
  if (!paths.empty()) {
    git_.run({"update-index", "--force-remove", "-z", "--stdin"}, with_paths(paths));
  }
}

void CheckoutReader::show(const std::string& commit, const fs::path& view,
                          const fs::path& git_dir) {
  enter(git_, {git_dir, view, checkout_ / ".git/objects"});
  git_.set_config("lfs.storage", lfs_store(checkout_ / ".git").parent_path());
  unpin(view);
  git_.run({"read-tree", "--reset", "-u", commit});
  git_.run({"update-ref", "HEAD", commit});
  enter(git_, {checkout_ / ".git"});
}

}  // namespace troupe::repositories
