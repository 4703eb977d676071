#include <algorithm>
#include <ctime>
#include <ranges>

#include <fmt/format.h>

#include "drivers/repositories/lfs_files.hpp"
#include "drivers/repositories/mirror.hpp"
#include "drivers/repositories/steering.hpp"
#include "drivers/repositories/work_tree.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/remarks.hpp"
#include "drivers/workspace/tree.hpp"
#include "drivers/workspace/tree_sync.hpp"

namespace troupe::repositories {
namespace {

// This limit counts all depths together, and so also ends a cycle of submodules.
constexpr int max_submodules = 200;
constexpr int max_depth = 5;

// git keeps a ref as a file, so neither name may be a folder of the other.
bool can_coexist(const std::string& one, const std::string& other) {
  return !(one + '/').starts_with(other + '/') && !(other + '/').starts_with(one + '/');
}

struct Submodule {
  std::string commit;
  std::optional<std::string> url;  // There is no URL unless the default branch names the submodule.
};

using Submodules = std::map<std::string, Submodule>;

// A CheckoutMaker makes the checkout of one repository, under its mirror's lock.
class CheckoutMaker {
 public:
  CheckoutMaker(const Mirror& mirror, const CheckoutRequest& order)
      : mirror_(mirror), order_(order), git_(hosted_git(mirror.git)) {}

  ForgeResult<Checkout> make(Submodules& submodules) && {
    check_names();
    state_ = update_mirror(git_, mirror_);
    choose_commit();
    const auto trees = list_both_trees(git_, record_);
    write_files(trees.ours);
    pin_steering_files(git_, order_.folder, trees, record_);
    record_.guarded = protected_link_targets(git_, trees.ours);
    record_.guarded.merge(protected_link_targets(git_, trees.trusted));
    submodules = find_submodules(trees.ours, trees.trusted);
    std::ranges::copy(std::views::keys(submodules),
                      std::inserter(record_.submodules, record_.submodules.end()));
    git_.then([&] { return store_checkout_record(order_.folder, record_); });
    sync();
    auto made = answer(git_, Checkout{record_.commit, state_.default_branch, on_branch_, gaps_});
    prune_mirror(git_, mirror_);  // If pruning fails, the next call tries again.
    return made;
  }

 private:
  // The files are synced, since one that a power cut had torn would later pass for the job's work.
  // Files from a spare were synced by the checkout that wrote them.
  void sync() {
    const auto& folder = order_.folder;
    const bool is_spare_with_edits = !spare_.empty() && !was_reset_ && !record_.uses_lfs &&
                                     record_.pinned.empty() && record_.rewritten.empty();
    if (is_spare_with_edits && spare_ != record_.commit) {
      Paths written{folder};
      for (const auto& [path, edit] : edits_between(git_, spare_, record_.commit)) {
        for (auto part = path; !part.empty(); part = layers::parent_of(part)) {
          written.insert(folder / part);
        }
      }
      git_.then([&] { return layers::sync_paths({written.begin(), written.end()}); });
    }
    git_.then([&] {
      return layers::sync_tree(is_spare_with_edits ? folder / ".git" : folder, begun_at_);
    });
    git_.then([&] { return layers::sync_path(folder.parent_path()); });
  }

  void check_names() {
    if (order_.pull && !is_object_id(order_.pull->commit)) {
      git_.refuse("the pull request's head is not the whole id of a commit");
    }
    if ((order_.pull || order_.branch) && !is_ref_name(ref_of(order_.local_branch))) {
      git_.refuse("git does not allow the name of the job's branch");
    }
  }

  void choose_commit() {
    record_.commit = record_.default_commit = record_.base_commit =
        state_.tip(state_.default_branch);
    if (order_.base) {
      record_.commit = record_.base_commit = state_.tip(*order_.base);
      if (record_.commit.empty()) {
        git_.refuse("the repository has no branch " + *order_.base);
      }
    }
    record_.time = std::to_string(std::time(nullptr));
    record_.known = state_.refs;
    if (!order_.commit.empty()) {
      fetch_commit(git_, mirror_, record_.commit = order_.commit, "");
    } else if (const auto& pull = order_.pull) {
      fetch_commit(git_, mirror_, record_.commit = pull->commit, pull->fetch_ref);
      record_.branch = pull->from_fork ? "" : pull->branch;
      if (const auto base = state_.tip(pull->base_branch); !base.empty()) {
        record_.base_commit = base;
      }
    } else if (order_.branch && !state_.tip(*order_.branch).empty()) {
      on_branch_ = true;
      record_.commit = state_.tip(*order_.branch);
      record_.branch = *order_.branch;
    }
    if (!order_.start_at.empty()) {
      fetch_commit(git_, mirror_, record_.commit = order_.start_at, "");
    }
  }

  // The base's LFS objects are fetched too, since the job may merge it.
  void write_files(const Tree& ours) {
    record_.attributes = attributes_of(ours);
    record_.uses_lfs = uses_lfs(git_, ours);
    const auto lfs_error =
        record_.uses_lfs ? fetch_lfs(git_, mirror_.remote, {record_.commit, record_.base_commit})
                         : "";
    git_.then([&] { return layers::make_folders(order_.folder); });
    begun_at_ = layers::stat_entry(order_.folder).ctime;
    git_.then([&] { return take_spare(order_, record_.attributes, spare_); });
    clone_mirror(git_, mirror_, state_, order_.folder, record_.uses_lfs);
    set_refs();
    // Without --reset, git touches only the files that differ, but refuses if one of them may have
    // been modified. The spare's commit may also be gone from the mirror.
    was_reset_ =
        spare_ != record_.commit &&
        (spare_.empty() || git_.attempt({"read-tree", "-m", "-u", record_.commit}).exit_code != 0 ||
         git_.attempt({"cat-file", "-e", spare_}).exit_code != 0);
    if (was_reset_) {
      git_.run({"read-tree", "--reset", "-u", record_.commit});
    }
    if (record_.uses_lfs) {
      record_.pointers = replace_pointers(git_, order_.folder, record_);
      mark_lfs_objects_used(git_, lfs_store(mirror_.folder));
    }
    if (!record_.pointers.empty()) {
      gaps_.push_back(fmt::format(
          "The Git LFS contents of {} could not be fetched, so the job had only pointers{}.",
          layers::first_of(record_.pointers), lfs_error.empty() ? "" : ": " + lfs_error));
    }
    git_.then([&] { return order_.spares ? remember_index(order_.folder) : Done{}; });
  }

  void set_refs() {
    if (!order_.commit.empty()) {
      git_.run({"update-ref", "--no-deref", "HEAD", order_.commit});
      return;
    }
    const auto target = order_.base.value_or(state_.default_branch);
    const auto own = order_.pull || on_branch_ ? order_.local_branch : target;
    Refs refs{{ref_of(own), record_.commit}};
    for (const auto& base :
         {state_.default_branch, order_.pull ? order_.pull->base_branch : target}) {
      if (!state_.tip(base).empty() && can_coexist(own, base)) {
        refs[ref_of(base)] = state_.tip(base);
      }
    }
    std::string updates;
    for (const auto& [ref, id] : refs) {
      updates += "update " + ref + '\0' + id + '\0' + '\0';
    }
    git_.run({"update-ref", "-z", "--stdin"}, {.input = updates});
    git_.run({"symbolic-ref", "HEAD", ref_of(own)});
  }

  // A submodule that steers agents is pinned to the default branch's commit, like any such file.
  Submodules find_submodules(const Tree& ours, const Tree& trusted) {
    Submodules found;
    for (const auto& [path, entry] : ours) {
      if (entry.is_submodule() && !record_.pinned.contains(path)) {
        found[path].commit = entry.id;
      }
    }
    for (const auto& [path, id] : record_.pinned) {
      if (!id.empty() && entry_at(trusted, path).is_submodule()) {
        found[path].commit = id;
      }
    }
    const auto listed =
        found.empty() || !trusted.contains(".gitmodules")
            ? ""
            : git_.attempt({"config", "--blob", trusted.at(".gitmodules").id, "-z", "--list"})
                  .output;
    std::map<std::string, std::string> settings;
    for (const auto& setting : layers::split(listed, '\0')) {
      settings[setting.substr(0, setting.find('\n'))] = setting.substr(setting.find('\n') + 1);
    }
    for (const auto& [key, path] : settings) {
      const auto url = settings.find(key.substr(0, key.rfind('.')) + ".url");
      if (key.starts_with("submodule.") && key.ends_with(".path") && url != settings.end() &&
          found.contains(path)) {
        found.at(path).url = url->second;
      }
    }
    return found;
  }

  const Mirror& mirror_;
  const CheckoutRequest& order_;
  Git git_;
  MirrorState state_;
  CheckoutRecord record_;
  std::string spare_;          // If the work tree came from a spare, it had this commit's files.
  std::int64_t begun_at_ = 0;  // This time is by the file system's clock, which dates every change.
  bool on_branch_ = false;
  bool was_reset_ = false;
  Words gaps_;
};

// A SubmoduleFiller checks out submodules. One that cannot be fetched stays empty, unless the
// failure is transient.
struct SubmoduleFiller {
  fs::path top;
  Words& gaps;
  int left = max_submodules;

  ForgeResult<Done> fill_all(const Mirror& parent, const std::string& folder,
                             const Submodules& submodules, int depth) {
    for (const auto& [name, submodule] : submodules) {
      const auto path = layers::child_of(folder, name);
      const auto filled = fill(parent, path, submodule, depth);
      if (!filled && filled.error().kind == ForgeError::Kind::transient) {
        return filled;
      }
      if (!filled) {
        static_cast<void>(
            remove_tree(top / path).and_then([&](Done) { return make_folder(top / path); }));
        gaps.push_back(
            fmt::format("The submodule {} was not fetched: {}.", path, filled.error().message));
      }
    }
    return Done{};
  }

  ForgeResult<Done> fill(const Mirror& parent, const std::string& path, const Submodule& submodule,
                         int depth) {
    const auto refuse = [](const char* why) {
      return tl::unexpected(ForgeError{ForgeError::Kind::refused, why});
    };
    if (!submodule.url || !parent.submodule) {
      return refuse("the default branch's .gitmodules does not name it");
    }
    if (--left < 0 || depth > max_depth) {
      return refuse("Troupe fetches at most 200 submodules, and 5 levels of them");
    }
    return parent.submodule(*submodule.url).and_then([&](const Mirror& mirror) {
      Submodules nested;
      const CheckoutRequest order{.folder = top / path, .commit = submodule.commit};
      return CheckoutMaker(mirror, order).make(nested).and_then([&](const Checkout& made) {
        for (const auto& gap : made.gaps) {
          gaps.push_back(fmt::format("In the submodule {}: {}", path, gap));
        }
        return fill_all(mirror, path, nested, depth + 1);
      });
    });
  }
};

}  // namespace

ForgeResult<Checkout> check_out(const Mirror& mirror, const CheckoutRequest& order) {
  Submodules submodules;
  auto made = CheckoutMaker(mirror, order).make(submodules);
  if (!made || submodules.empty()) {
    return made;
  }
  return SubmoduleFiller{order.folder, made->gaps}
      .fill_all(mirror, "", submodules, 1)
      .and_then([&](Done) { return made; });
}

}  // namespace troupe::repositories
