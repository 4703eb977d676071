#include "drivers/workspace/findings.hpp"

#include <algorithm>
#include <ranges>

#include <boost/algorithm/string/replace.hpp>
#include <sys/file.h>

#include "drivers/git/digest.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/workspace/archive.hpp"
#include "drivers/workspace/by_products.hpp"
#include "drivers/workspace/concealing.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/differences.hpp"
#include "drivers/workspace/folder_copy.hpp"
#include "drivers/workspace/ignored_changes.hpp"
#include "drivers/workspace/job_git.hpp"
#include "drivers/workspace/moves.hpp"
#include "drivers/workspace/setup_layer.hpp"
#include "drivers/workspace/tree.hpp"
#include "drivers/workspace/tree_sync.hpp"
#include "drivers/workspace/uncommitted_work.hpp"

namespace troupe::layers {
namespace {

constexpr std::size_t max_searched_file = 100UL << 20;

// Each step fails only on a fault of the machine, and then none of the job's work has been deleted.
class ChangeFinder {
 public:
  explicit ChangeFinder(const Origin& origin)
      : origin_(origin),
        layer_{origin.request.layer},
        remarks_(origin.legacy.remark),
        found_{.request = origin.request,
               .repository = origin.main,
               .guarded = origin.guarded,
               .hidden = origin.hidden,
               .marks_secrets = true} {}

  Result<Findings> find() && {
    return compare({})
        .and_then([&](Done) { return read_repositories(); })
        .and_then([&](Done) { return note_added_files(); })
        .and_then([&](Done) { return sort_out_ignored(); })
        .and_then([&](Done) { return archive(); })
        .and_then([&](Done) {
          return protect_uncommitted_work(layer_, origin_, left_a_stash_, changes_, remarks_);
        })
        .and_then([&](Done) { return select(); })
        .and_then([&](Done) { return add_carried_changes(layer_, origin_, found_.changes); })
        .map([&](Done) {
          found_.hidden.insert(origin_.request.hidden_elsewhere.begin(),
                               origin_.request.hidden_elsewhere.end());
          found_.remark = remarks_.text();
          return std::move(found_);
        });
  }

 private:
  Result<Done> compare(const Paths& adopted) {
    return find_differences(origin_, adopted).map([&](Differences differences) {
      changes_ = std::move(differences.changes);
      found_.nested = std::move(differences.nested);
      for (const auto& [path, change] : changes_) {
        if (has_contents(change.after) && !covers(origin_.mounted, path)) {
          found_.touched.insert(found_.touched.end(), path);
        }
      }
      for (const auto& sentence : differences.remarks) {
        remarks_.say(sentence + '.');
      }
      for (const auto& [path, shown] : origin_.legacy.shown) {
        if (changes_.contains(path)) {
          changes_.at(path).added = shown.added;
          changes_.at(path).overlaps = shown.overlaps;
        }
      }
      return Done{};
    });
  }

  Result<Done> read_repositories() {
    for (const auto& repository :
         origin_.request.git ? origin_.repositories : std::vector<Repository>{}) {
      const bool is_main = origin_.main && origin_.main->top == repository.top;
      if (!is_main && !has_new_objects(origin_, repository)) {
        continue;
      }
      auto read = read_commits(origin_, repository);
      if (!read && read.error().fault == Fault::storage) {
        return failure_of(read);
      }
      if (read) {
        added_.merge(read->added);
      }
      if (!is_main) {
        keep_git("Commits in " + path_from(origin_.request.folder, repository.top).value_or(".") +
                 " do not arrive, though its files do");
      } else if (read) {
        note_commits(std::move(*read));
      } else if (auto kept = fall_back_on_base(read.error()); !kept) {
        return kept;
      }
    }
    return Done{};
  }

  Result<Done> note_added_files() {
    return adopt_setup_files(origin_, added_)
        .and_then([&](const Paths& adopted) { return adopted.empty() ? Done{} : compare(adopted); })
        .map([&](Done) {
          for (auto& [path, change] : changes_) {
            change.added = change.added || added_.contains(path);
          }
          return Done{};
        });
  }

  void keep_git(const std::string& why) {
    found_.keeps_git = !origin_.in_place;
    remarks_.say(why + '.');
    if (found_.keeps_git) {
      remarks_.say("The job's git folders are kept in " + layer_.kept_git().string() + '.');
    }
  }

  void note_commits(JobCommits commits) {
    found_.commit = commits.last;
    found_.other_branches = std::move(commits.others);
    found_.git = std::move(commits.state);
    found_.git.unmerged.insert(origin_.legacy.git.unmerged.begin(),
                               origin_.legacy.git.unmerged.end());
    left_a_stash_ = commits.has_stash;
    removed_from_git_ = std::move(commits.removed);
    std::erase_if(found_.git.stashes,
                  [&](const auto& id) { return is_users_work(commits.stashed[id]); });
    for (const auto& id : found_.git.stashes) {
      std::string name = "stash";
      for (int number = 2; found_.other_branches.contains(name); ++number) {
        name = fmt::format("stash-{}", number);
      }
      found_.other_branches[name] = id;
    }
  }

  // A stash of nothing but the user's own edits is not worth a branch.
  [[nodiscard]] bool is_users_work(const std::map<std::string, std::string>& blobs) const {
    return std::ranges::all_of(blobs, [&](const auto& stashed) {
      const auto& [path, blob] = stashed;
      const auto& was = origin_.at(path);
      if (blob.empty() || was.version.kind == Kind::absent || was.committed) {
        return blob.empty() && was.version.kind == Kind::absent;
      }
      const auto bytes = saved_contents(layer_, origin_, path).value_or("").value_or("");
      const auto algorithm =
          blob.size() == 40 ? Digest::Algorithm::sha1 : Digest::Algorithm::sha256;
      return blob_id(bytes, algorithm) == blob ||
             blob_id(boost::replace_all_copy(bytes, "\r\n", "\n"), algorithm) == blob;
    });
  }

  // A job that wrecks its repository does not cost the family its earlier commits.
  Result<Done> fall_back_on_base(const Failure& failure) {
    keep_git("The job's commits could not be read: " + failure.message);
    const auto& base_changes = origin_.legacy;
    found_.commit = base_changes.commit;
    found_.other_branches = base_changes.other_branches;
    found_.git = base_changes.git;
    const bool has_pack = stat_entry(layer_.base().pack()).kind != Kind::absent;
    return (has_pack ? share_file(layer_.base().pack(), layer_.pack()) : Done{})
        .and_then([&](Done) {
          return share_lfs_objects(layer_.base().lfs_objects(), layer_.lfs_objects());
        });
  }

  Result<Done> sort_out_ignored() {
    const auto rules = layer_.scratch() / "rules";
    auto ignored = ignored_changes(origin_, changes_, rules);
    auto untracked =
        ignored ? ignored_in_the_end(origin_, changes_, removed_from_git_, rules) : ignored;
    if (!untracked && untracked.error().fault == Fault::storage) {
      return failure_of(untracked);
    }
    if (!untracked) {
      remarks_.say("Ignored files may be among the changes: " + untracked.error().message + '.');
    }
    ignored_ = std::move(ignored).value_or(Paths{});
    found_.now_ignored = std::move(untracked).value_or(Paths{});
    return Done{};
  }

  // A file that was moved to an ignored place counts as a change after all.
  Result<Done> archive() {
    return archive_changes(layer_, origin_, changes_,
                           [&](const auto& path) { return !ignored_.contains(path); })
        .and_then([&](Done) {
          find_moves(layer_, origin_, ignored_, found_.nested, changes_);
          Paths moved;
          std::ranges::copy_if(ignored_, std::inserter(moved, moved.end()), [&](const auto& path) {
            return !changes_.at(path).moved_from.empty();
          });
          std::erase_if(ignored_, [&](const auto& path) { return moved.contains(path); });
          return archive_changes(layer_, origin_, changes_,
                                 [&](const auto& path) { return moved.contains(path); });
        });
  }

  // Without a remark, the user would think that the job forgot to remove such a folder.
  void note_staying_folders() {
    Paths staying;
    for (const auto& [path, change] : changes_) {
      if (change.before.kind == Kind::folder && change.after.kind == Kind::absent &&
          !ignored_.contains(path) && !covers(staying, path)) {
        staying.insert(path);
      }
    }
    if (!staying.empty() && origin_.request.target == ChangeTarget::folder) {
      remarks_.say(
          fmt::format("The job moved or deleted the folder {}, but its ignored, hidden and "
                      "withheld files stay there.",
                      first_of(staying)));
    }
  }

  Result<Done> select() {
    const auto policy = policy_for(origin_.request, origin_.guarded, origin_.hidden);
    for (auto& [path, change] : changes_) {
      change.is_secret = is_users_credential_file(origin_, path);
      if (!policy.secrets.empty() && has_contents(change.after) && !ignored_.contains(path) &&
          policy.holds_secret(
              read_regular_file(layer_.after(change), max_searched_file).value_or(""))) {
        change.withheld = true;
        change.is_secret = true;
        remarks_.say(secrets_remark);
      }
    }
    found_.secret_in_commits =
        SecretFinder(policy.secrets).is_in_patches(side_commits_of(layer_, found_));
    found_.changes = select_changes(changes_, ignored_, origin_.unseen, policy);
    std::erase_if(found_.nested, [&](const auto& folder) {
      return !folder.empty() && !has_below(found_.changes, folder) &&
             !found_.changes.contains(folder);
    });
    if (!found_.nested.empty() && origin_.request.target == ChangeTarget::folder) {
      remarks_.say(
          fmt::format("Of the repository that the job made in {}, only the files arrive.",
                      found_.nested.begin()->empty() ? "the folder" : first_of(found_.nested)));
    }
    std::erase_if(changes_,
                  [&](const auto& entry) { return found_.changes.contains(entry.first); });
    note_staying_folders();
    return origin_.in_place ? Done{} : set_by_products_aside(origin_, changes_, found_.changes);
  }

  const Origin& origin_;
  LayerFolder layer_;
  Remarks remarks_;
  Findings found_;
  ChangeSet changes_;
  Paths ignored_;
  Paths added_;
  Paths removed_from_git_;
  bool left_a_stash_ = true;  // A stash is assumed until git has been asked.
};

void free_view(const Origin& origin, const Paths& touched) {
  const auto& cache = origin.request.cache;
  if (!cache) {
    return;
  }
  return_copy({origin.request.layer}, *cache, touched);
  if (origin.request.target == ChangeTarget::folder) {
    prune_cache(cache->parent_path());
  }
}

Result<std::optional<Findings>> findings_of(const LayerFolder& layer) {
  auto stored = load<Findings>(layer.findings());
  if (!stored || *stored) {
    return stored;
  }
  const auto origin = load_origin(layer.origin());
  if (!origin || !*origin) {
    return origin.map([](const auto&) { return std::optional<Findings>(); });
  }
  return find_changes(**origin).and_then([&](Findings found) {
    return store(layer.findings(), found).map([&](Done) {
      free_view(**origin, found.touched);
      return std::optional(std::move(found));
    });
  });
}

}  // namespace

Result<Findings> find_changes(const Origin& origin) {
  const LayerFolder layer{origin.request.layer};
  return remove_tree(layer.contents())
      .and_then([&](Done) { return make_folders(layer.contents()); })
      .and_then([&](Done) { return ChangeFinder(origin).find(); })
      .and_then([&](Findings found) {
        return sync_tree(layer.contents()).map([&](Done) { return std::move(found); });
      });
}

Result<EndedLayer> open_ended_layer(const LayerFolder& layer) {
  auto lock = open_folder(layer.root);
  if (!lock && stat_entry(layer.root).kind == Kind::absent) {
    return EndedLayer{};
  }
  if (!lock || ::flock(lock->get(), LOCK_EX) != 0) {
    return system_failure("lock " + layer.root.string());
  }
  return findings_of(layer).map([&](std::optional<Findings> findings) {
    if (findings && findings->keeps_git) {
      static_cast<void>(::rename(layer.git().c_str(), layer.kept_git().c_str()));
    }
    return EndedLayer{std::move(*lock), std::move(findings)};
  });
}

ChangePolicy policy_for(const LayerRequest& request, Paths guarded, Paths hidden) {
  return {request.target, std::move(guarded), std::move(hidden), request.allow_changes,
          readable_secrets(request.job_secrets)};
}

}  // namespace troupe::layers

troupe::Result<troupe::Done> troupe::close_layer(const std::filesystem::path& layer) {
  return layers::open_ended_layer({layer}).map([](const auto&) { return Done{}; });
}
