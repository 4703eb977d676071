// git is shown a work tree and an index of only the changed files, so the cost does not grow with
// the others.

#include "drivers/repositories/final_tree.hpp"

#include <algorithm>
#include <climits>

#include <sys/stat.h>

#include "drivers/git/lfs.hpp"
#include "drivers/repositories/tree_policy.hpp"
#include "drivers/repositories/work_tree.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {
namespace {

using namespace layers;

class TreeMaker {
 public:
  TreeMaker(Draft& draft, const std::string& head)
      : draft_(draft),
        head_(head),
        committed_(edits_between(git_, draft.record.commit, head)),
        nothing_{.id = std::string(head.size(), '0')} {}

  std::string make() && {
    revert_uncommitted();
    git_.then([&] { return make_folder(files_); });
    const auto left_out = leftovers();
    for (const auto& [path, change] : findings_.changes) {
      if (!findings_.now_ignored.contains(path) && !is_held_back(path, change, left_out)) {
        stage(path, change);
      }
    }
    const auto earlier = find_files(git_, head_, present_);
    auto place = own_place(draft_.order.folder);
    place.work_tree = files_;
    enter(git_, place);
    fill_index(earlier);
    add_files();
    restore_untouched(earlier);
    enter(git_, own_place(draft_.order.folder));
    return edited_tree(git_, head_, entries_);
  }

 private:
  // If the job committed a file that is now as it was at first, the job reverted it afterwards.
  // That does not follow if the commit set only its mode, or if new attributes turn it into what
  // was committed.
  void revert_uncommitted() {
    const bool has_new_attributes = std::ranges::any_of(
        committed_, [](const auto& edit) { return edit.first.ends_with(".gitattributes"); });
    for (const auto& [path, edit] : committed_) {
      const bool is_unshown = is_pinned(draft_.record, path) || findings_.hidden.contains(path) ||
                              edit.before.is_submodule() || edit.after.is_submodule();
      if (edit.after.is_submodule()) {
        submodules_.insert(path);
      }
      if (is_unshown || findings_.changes.contains(path) || edit.before.id == edit.after.id) {
        continue;
      }
      entries_[path] = edit.before;
      if (has_new_attributes && edit.before.is_blob() && !edit.before.is_link() &&
          edit.after.is_blob()) {
        stage_blob(path, edit.before);
      }
    }
    for (const auto& path : findings_.now_ignored) {
      entries_[path] = nothing_;
    }
  }

  void stage_blob(const std::string& path, const Entry& entry) {
    const auto file = files_ / path;
    const auto bytes = git_.run({"cat-file", "blob", entry.id});
    git_.then([&] { return make_folders(file.parent_path()); });
    git_.then([&] { return write_file(file, bytes); });
    ::chmod(file.c_str(), entry.mode == "100755" ? S_IRWXU : S_IRUSR);
    present_.insert(path);
  }

  // Large folders are left out only if the job's index is known, since nothing else tells which new
  // files the job meant to add.
  Paths leftovers() {
    auto folders = findings_.nested;
    if (!findings_.git.head.empty()) {
      auto unsubmitted = findings_.changes;
      std::erase_if(unsubmitted, [&](const auto& entry) {
        return covers(folders, entry.first) || covers(submodules_, entry.first);
      });
      folders.merge(leftover_folders(unsubmitted));
    }
    return folders;
  }

  bool is_held_back(const std::string& path, const Change& change, const Paths& left_out) {
    const auto hold_back = [&](const Paths& folders, const char* suffix, const char* why) {
      return at_or_above(path, [&](const std::string& folder) {
        if (folders.contains(folder)) {
          draft_.withheld.insert(folder + suffix);
          draft_.remarks.say(why);
        }
        return folders.contains(folder);
      });
    };
    if (!has_contents(change.before) && !has_contents(change.after) &&
        !findings_.nested.contains(path)) {
      return true;
    }
    if (hold_back(submodules_, "", submodules_remark)) {
      return true;
    }
    if ((is_unadded(change) || findings_.nested.contains(path)) && !committed_.contains(path) &&
        hold_back(left_out, "/",
                  "Other repositories and worktrees are left out, and so are folders of over 100 "
                  "new files that the job did not add to git.")) {
      return true;
    }
    if (change.after.size > (draft_.record.uses_lfs ? max_lfs_size : max_file_size) &&
        change.after.kind == Kind::file) {
      draft_.withheld.insert(path);
      draft_.remarks.say(size_remark);
      return true;
    }
    return false;
  }

  void stage(const std::string& path, const Change& change) {
    const auto kept = draft_.layer.after(change);
    const auto file = files_ / path;
    if (!has_contents(change.after)) {
      entries_[path] = nothing_;
      return;
    }
    present_.insert(path);
    git_.then([&] { return make_folders(file.parent_path()); });
    git_.then([&]() -> Result<Done> {
      const bool made =
          change.after.kind == Kind::link
              ? ::symlink(read_regular_file(kept, PATH_MAX).value_or("").c_str(), file.c_str()) == 0
              : share_file(kept, file) && ::chmod(file.c_str(), change.after.mode) == 0;
      return made ? Result<Done>() : system_failure("write " + file.string());
    });
    if (findings_.git.unmerged.contains(path) &&
        ('\n' + read_regular_file(kept, max_shown).value_or("")).find("\n<<<<<<< ") !=
            std::string::npos) {
      draft_.note_unresolved(path);
    }
  }

  // git reads attributes from the index, and converts line endings according to a file's earlier
  // blob.
  void fill_index(const Tree& earlier) {
    const auto& record = draft_.record;
    auto lines =
        record.is_format_1 ? attributes_of(list_outline(git_, record.commit)) : record.attributes;
    const auto set = [&](const std::string& path, const Entry& entry) {
      lines += fmt::format("{} {}\t{}", entry.exists() ? entry.mode : "0", entry.id, path) + '\0';
    };
    for (const auto& [path, edit] : committed_) {
      if (path.ends_with(".gitattributes")) {
        set(path, edit.after);
      }
    }
    for (const auto* tree : {&std::as_const(entries_), &earlier}) {
      for (const auto& [path, entry] : *tree) {
        set(path, entry);
      }
    }
    git_.run({"update-index", "-z", "--index-info"}, {.input = lines});
  }

  void add_files() {
    Words arguments;
    for (const auto& [key, value] : lfs::filter_settings()) {
      // If git-lfs is missing, the policy finds the file unconverted.
      if (key.ends_with("process")) {
        arguments = {"-c", fmt::format("{}={}", key, value)};
      }
    }
    arguments.insert(arguments.end(), {"update-index", "--add", "--replace", "-z", "--stdin"});
    // git stops at a file that is not in the encoding which its attributes name.
    for (auto ran = git_.attempt(arguments, with_paths(present_));
         git_.ok() && (ran.exit_code != 0 || ran_out_of_resources(ran));
         ran = git_.attempt(arguments, with_paths(present_))) {
      const auto named = std::ranges::find_if(present_, [&](const auto& path) {
        return ran.errors.find('\'' + path + '\'') != std::string::npos;
      });
      if (named == present_.end() || ran_out_of_resources(ran)) {
        return git_.fail_with(ran);
      }
      draft_.remarks.say(
          "Files that git cannot store, such as those in the wrong encoding, are withheld.");
      draft_.withheld.insert(present_.extract(named));
    }
    auto forbidden = present_;
    for (const auto& line : split(git_.run({"ls-files", "-z", "--stage"}), '\0')) {
      const auto tab = line.find('\t');  // Each line is "MODE ID STAGE\tPATH".
      if (const auto path = line.substr(tab + 1); forbidden.erase(path) > 0) {
        const auto fields = split(line.substr(0, tab), ' ');
        entries_[path] = {fields.at(0), fields.at(1)};
      }
    }
    if (!forbidden.empty()) {
      draft_.withheld.merge(forbidden);
      draft_.remarks.say("Names that git forbids are withheld.");
    }
  }

  // git takes a file for changed as soon as it is checked out, if it was committed with other line
  // endings than its attributes ask for. Such a file keeps its earlier blob.
  void restore_untouched(const Tree& earlier) {
    Words suspects;
    std::string lines;
    for (const auto& [path, entry] : earlier) {
      const auto stored = entry_at(entries_, path);
      if (stored.exists() && !stored.is_link() && stored.id != entry.id &&
          path.find_first_of("\r\n") == std::string::npos) {
        suspects.push_back(path);
        lines += "./" + path + '\n';
      }
    }
    const auto ids =
        split(git_.run({"hash-object", "--no-filters", "--stdin-paths"}, {.input = lines}), '\n');
    for (std::size_t at = 0; at < std::min(ids.size(), suspects.size()); ++at) {
      if (ids[at] == earlier.at(suspects[at]).id) {
        entries_[suspects[at]].id = ids[at];
      }
    }
  }

  Draft& draft_;
  Git& git_ = draft_.git;
  const Findings& findings_ = draft_.findings;
  const std::string& head_;
  Edits committed_;
  Entry nothing_;
  fs::path files_ = own_place(draft_.order.folder).git_dir / "files";
  Paths submodules_ = draft_.record.submodules;
  Tree entries_;   // These entries differ from the head.
  Paths present_;  // git stores these files from the work tree.
};

}  // namespace

std::string store_final_tree(Draft& draft, const std::string& head) {
  return TreeMaker(draft, head).make();
}

}  // namespace troupe::repositories
