#include "drivers/repositories/tree_policy.hpp"

#include <algorithm>
#include <ranges>

#include "drivers/git/lfs.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::repositories {
namespace {

using namespace layers;

Paths guarded_paths(Draft& draft) {
  const auto& record = draft.record;
  auto guarded = draft.findings.guarded;
  guarded.insert(record.guarded.begin(), record.guarded.end());
  for (const auto& commit :
       record.is_format_1 ? Words{record.commit, record.default_commit} : Words{}) {
    guarded.merge(protected_link_targets(draft.git, list_outline(draft.git, commit)));
  }
  return guarded;
}

}  // namespace

bool is_pinned(const CheckoutRecord& record, const std::string& path) {
  return at_or_above(path, [&](const auto& part) { return record.pinned.contains(part); });
}

TreePolicy::TreePolicy(Draft& draft)
    : draft_(draft),
      policy_{ChangeTarget::forge, guarded_paths(draft), draft.findings.hidden,
              draft.order.allow_changes, draft.order.secrets} {}

TreePolicy::Verdict TreePolicy::judge(const Words& parents, const std::string& tree) {
  auto& git = draft_.git;
  auto start = parents.size() == 1 ? Merged{parents.front()}
                                   : merge_commits(git, parents.front(), parents.back());
  if (!start.conflicts.empty()) {
    // Where both sides changed a protected file, any version but the base's counts as the job's
    // change.
    auto guarded = start;
    std::erase_if(guarded.conflicts, [&](const auto& path) {
      return !policy_.forbids(path) && !draft_.record.submodules.contains(path);
    });
    start.tree = taking_side(git, guarded, parents.back());
  }
  const auto edits = edits_between(git, start.tree, tree);
  const auto forbidden = forbidden_among(edits, start.conflicts);
  Verdict verdict{.is_whole = forbidden.empty()};
  Tree taken_back;
  for (const auto& [path, edit] : edits) {
    if (forbidden.contains(path)) {
      taken_back[path] = edit.before;
      continue;
    }
    verdict.files.insert(path);
    if (const auto blob = blobs_.find(edit.after.id);
        blob != blobs_.end() && blob->second.lfs_object) {
      draft_.lfs_objects.insert(*blob->second.lfs_object);
    }
  }
  verdict.tree = verdict.is_whole ? tree : edited_tree(git, tree, taken_back);
  return verdict;
}

Paths TreePolicy::forbidden_among(const Edits& edits, const Paths& conflicts) {
  read_blobs_of(edits);
  auto named = unconverted_among(edits);
  Paths forbidden;
  for (const auto& [path, edit] : edits) {
    const auto pin = draft_.record.pinned.find(path);
    const bool conflicted = conflicts.contains(path);
    if (!conflicted && pin != draft_.record.pinned.end() &&
        (!edit.after.exists() || edit.after.id == pin->second)) {
      forbidden.insert(path);  // Troupe made this change itself, so it is not reported.
    } else if (const auto why = objection(path, edit, conflicted)) {
      named.insert(path);
      draft_.remarks.say(*why);
      if (conflicted) {
        draft_.note_unfinished(
            fmt::format("The job resolved a conflict in {}, which it may not change.", path));
      }
    }
  }
  // A file that was too large to store is not among the edits, though the other half of its move
  // is.
  auto halves = named;
  halves.insert(draft_.withheld.begin(), draft_.withheld.end());
  add_other_halves(draft_.findings.changes, halves);
  for (const auto& [path, change] : draft_.findings.changes) {
    for (const auto& half : {path, change.moved_from}) {
      if (!change.moved_from.empty() && halves.contains(half) && edits.contains(half)) {
        named.insert(half);
      }
    }
  }
  forbidden.insert(named.begin(), named.end());
  // A path that stays may be a folder where an edit puts a file, or the other way round.
  Paths staying;
  std::ranges::copy_if(forbidden, std::inserter(staying, staying.end()),
                       [&](const auto& path) { return edits.at(path).before.exists(); });
  for (const auto& [path, edit] : edits) {
    if (edit.after.exists() && (has_below(staying, path) || covers(staying, parent_of(path)))) {
      named.insert(path);
      forbidden.insert(path);
    }
  }
  draft_.withheld.merge(named);
  return forbidden;
}

std::optional<std::string> TreePolicy::objection(const std::string& path, const Edit& edit,
                                                 bool conflicted) const {
  const auto blob = edit.after.is_blob() && blobs_.contains(edit.after.id)
                        ? blobs_.at(edit.after.id)
                        : Blob{.is_too_large = false};
  if (blob.holds_secret || (edit.after.exists() && holds_secret(path))) {
    return secrets_remark;
  }
  if (blob.is_too_large) {
    return size_remark;
  }
  if (is_pinned(draft_.record, path) && !conflicted) {
    return "The job saw the default branch's settings and instructions, so its changes to those "
           "that differ on this branch are withheld.";
  }
  if (edit.after.is_submodule() || edit.before.is_submodule()) {
    return submodules_remark;
  }
  if (edit.after.exists() && draft_.record.pointers.contains(path)) {
    return "Changes to LFS files that could not be fetched are withheld.";
  }
  return policy_.forbids(path) ? std::optional("") : std::nullopt;
}

void TreePolicy::read_blobs_of(const Edits& edits) {
  Ids unread;
  for (const auto& [path, edit] : edits) {
    if (edit.after.is_blob() && blobs_.try_emplace(edit.after.id).second) {
      unread.insert(edit.after.id);
    }
  }
  const auto store = lfs_store(draft_.order.folder / ".git");
  read_blobs(draft_.git, unread, max_file_size, [&](const std::string& id, std::string_view bytes) {
    const auto object = lfs::pointed_to(bytes);
    auto& blob = blobs_.at(id) = {.holds_secret = holds_secret(bytes),
                                  .is_too_large = false,
                                  .suits_lfs = object || bytes.empty()};
    // An object that is not here can only be one that the forge has already.
    if (const Fd file = object ? open_regular_file(lfs::object_path(store, *object)) : Fd()) {
      blob.lfs_object = object;
      blob.holds_secret = blob.holds_secret || (!policy_.secrets.empty() &&
                                                holds_secret(read_up_to(file.get(), max_lfs_size)));
    }
  });
}

// A git without git-lfs commits a file's contents where its pointer belongs.
Paths TreePolicy::unconverted_among(const Edits& edits) {
  const auto is_attributes = [](const auto& change) {
    return leaf_of(change.first) == ".gitattributes";
  };
  Paths plain;
  if (draft_.record.uses_lfs || std::ranges::any_of(draft_.findings.changes, is_attributes)) {
    for (const auto& [path, edit] : edits) {
      if (edit.after.is_blob() && !edit.after.is_link() && edit.after.id != edit.before.id &&
          !blobs_.at(edit.after.id).suits_lfs) {
        plain.insert(path);
      }
    }
  }
  Paths unconverted;
  const auto fields =
      plain.empty() ? Words{}
                    : split(draft_.git.run({"check-attr", "--cached", "-z", "--stdin", "filter"},
                                           with_paths(plain)),
                            '\0');
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
    if (fields[at + 2] == "lfs") {
      unconverted.insert(fields[at]);
      draft_.remarks.say(
          "Files that belong in Git LFS are published only as pointers, which takes git-lfs.");
    }
  }
  return unconverted;
}

}  // namespace troupe::repositories
