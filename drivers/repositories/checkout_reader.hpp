#pragma once

#include "drivers/repositories/checkout_record.hpp"
#include "drivers/repositories/trees.hpp"

namespace troupe::repositories {

// A CheckoutReader reads the commits of a checkout that only sandboxed jobs have worked on. Like
// the git that it runs, it keeps its first error.
class CheckoutReader {
 public:
  CheckoutReader(const fs::path& program, fs::path checkout);

  [[nodiscard]] const CheckoutRecord& record() const { return record_; }

  Tree files_of(const std::string& commit) { return list_tree(git_, commit); }
  std::string read(const Entry& file) { return git_.run({"cat-file", "blob", file.id}); }
  Edits edits(const std::string& before, const std::string& after);

  // Returns a commit on `base` that has these entries set. It is the same each time.
  std::string commit_with(const std::string& base, const Tree& entries);

  // Moves a job's copy of the checkout, and the HEAD and index of its git folder, to the commit.
  // That includes the files which jobs see as the default branch has them, but for those in
  // .troupe.
  void show(const std::string& commit, const fs::path& view, const fs::path& git_dir);

  template <class T>
  [[nodiscard]] Result<T> result(T value) const {
    return git_.result(std::move(value));
  }

 private:
  void unpin(const fs::path& view);

  fs::path checkout_;
  Git git_;
  CheckoutRecord record_;
};

}  // namespace troupe::repositories
