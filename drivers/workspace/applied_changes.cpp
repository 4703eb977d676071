#include "drivers/workspace/applied_changes.hpp"

#include <algorithm>

#include "drivers/git/digest.hpp"
#include "drivers/posix/folder_lock.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/surveyed_repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::size_t max_hashed_file = 16UL << 20;
constexpr auto memory_of_gone_changes = std::chrono::days(30);

// The id is empty for a file that is missing, a link or very large.
std::string blob_of(const fs::path& file) {
  const auto bytes = read_regular_file(file, max_hashed_file);
  return bytes ? blob_id(*bytes, Digest::Algorithm::sha1) : "";
}

enum class ChangeStanding : std::uint8_t { uncommitted, committed, gone };

class AppliedRecord {
 public:
  static Result<AppliedRecord> open(const fs::path& root) {
    auto lock = make_folders(root).and_then(
        [&](Done) { return lock_folder(root, std::chrono::minutes(10)); });
    auto stored = lock ? load<AppliedChanges>(root / "index") : failure_of(lock);
    return stored.map([&](std::optional<AppliedChanges>& changes) {
      return AppliedRecord(root, std::move(*lock), std::move(changes).value_or(AppliedChanges{}));
    });
  }

  AppliedChanges changes;

  [[nodiscard]] fs::path contents(const std::string& path) const {
    return root_ / Digest(Digest::Algorithm::sha256).add(path).hex();
  }

  // Forgets the paths that pass the test. A record that is left empty is removed.
  Result<Done> forget(const auto& test) {
    Paths gone;
    for (const auto& [path, file] : changes.files) {
      if (test(path, file)) {
        gone.insert(path);
      }
    }
    std::erase_if(changes.files, [&](const auto& entry) { return gone.contains(entry.first); });
    return (gone.empty() ? Done{} : save()).map([&](Done) {
      for (const auto& path : gone) {
        ::unlink(contents(path).c_str());
      }
      return Done{};
    });
  }

  Result<Done> save() const {
    return store(root_ / "index", changes).and_then([&](Done) {
      return sync_path(root_.parent_path());
    });
  }

  void remove_if_empty() const {
    static_cast<void>(changes.files.empty() ? remove_tree(root_) : Done{});
  }

 private:
  AppliedRecord(fs::path root, Fd lock, AppliedChanges stored)
      : changes(std::move(stored)), root_(std::move(root)), lock_(std::move(lock)) {}

  fs::path root_;
  Fd lock_;
};

// A CommitFinder asks each repository once. It runs no filter, so a file counts as committed if
// git's index vouches for it, or if HEAD has the very bytes that the job left.
class CommitFinder {
 public:
  CommitFinder(LayerRequest request, fs::path scratch)
      : request_(std::move(request)), scratch_(std::move(scratch)) {}

  ChangeStanding standing_of(const std::string& path, const AppliedFile& file,
                             const fs::path& earlier_contents) {
    using enum ChangeStanding;
    Original now{.version = stat_entry(request_.folder / path)};
    const bool is_missing = !has_contents(now.version);
    const bool is_as_before =
        has_contents(file.before)
            ? Place(request_.folder / path).holds({file.before, earlier_contents})
            : is_missing;
    if (is_as_before || (file.gone_at && blob_of(request_.folder / path) != file.blob)) {
      return gone;
    }
    const auto* repository = repository_around(request_.folder / path);
    if (repository == nullptr || !repository->has_commits ||
        repository->staged.contains(repository->paths.from_top(path))) {
      return uncommitted;
    }
    const auto* tracked = repository->find(path);
    if (tracked == nullptr ? is_missing : repository->index.blob(*tracked) == file.blob) {
      return committed;
    }
    return tracked != nullptr && repository->record_blob(*tracked, now) ? gone : uncommitted;
  }

 private:
  const SurveyedRepository* repository_around(fs::path place) {
    while (request_.git && place.has_relative_path()) {
      place = place.parent_path();
      const auto [known, is_new] = surveyed_.try_emplace(place);
      if (auto repository = is_new ? repository_at(place) : std::nullopt) {
        auto surveyed = survey_repository(request_, *repository, scratch_);
        known->second = surveyed ? std::optional(std::move(*surveyed)) : std::nullopt;
      }
      if (known->second) {
        return &*known->second;
      }
    }
    return nullptr;
  }

  LayerRequest request_;
  fs::path scratch_;
  std::map<fs::path, std::optional<SurveyedRepository>> surveyed_;
};

Result<Done> forget_committed(AppliedRecord& record, const LayerRequest& request) {
  CommitFinder finder({.folder = record.changes.folder, .git = request.git}, record.contents(""));
  const auto now = wall_time();
  Paths settled;
  bool has_news = false;
  for (auto& [path, file] : record.changes.files) {
    const auto standing = finder.standing_of(path, file, record.contents(path));
    if (file.gone_at.has_value() != (standing == ChangeStanding::gone)) {
      file.gone_at = file.gone_at ? std::nullopt : std::optional(now);
      has_news = true;
    }
    if (standing == ChangeStanding::committed ||
        now - file.gone_at.value_or(now) > memory_of_gone_changes) {
      settled.insert(path);
    }
  }
  return (has_news ? record.save() : Done{}).and_then([&](Done) {
    return record.forget([&](const auto& path, const auto&) { return settled.contains(path); });
  });
}

}  // namespace

Result<Done> note_applying(const LayerFolder& layer, const Findings& findings, const Paths& paths) {
  const auto& request = findings.request;
  if (!request.applied_record) {
    return Done{};
  }
  return AppliedRecord::open(*request.applied_record).and_then([&](AppliedRecord record) {
    auto& files = record.changes.files;
    record.changes.folder = request.folder;
    const bool meets_earlier =
        std::ranges::any_of(paths, [&](const auto& path) { return files.contains(path); });
    auto outcome = meets_earlier ? forget_committed(record, request) : Done{};
    const auto now = wall_time();
    for (const auto& path : paths) {
      const auto& change = findings.changes.at(path);
      if (!outcome || (!has_contents(change.before) && !has_contents(change.after))) {
        continue;
      }
      auto& file = files[path];
      const bool is_new = file.at == Instant() || file.gone_at;
      if (is_new) {
        file = {change.before, layer.root, now};
      }
      file.blob = blob_of(layer.after(change));
      if (is_new && has_contents(change.before)) {
        ::unlink(record.contents(path).c_str());  // A crash may have left one.
        outcome = share_file(layer.before(change), record.contents(path));
      }
    }
    return outcome.and_then([&](Done) { return record.save(); });
  });
}

Result<Done> note_undone(const Findings& findings) {
  const auto& request = findings.request;
  if (!request.applied_record) {
    return Done{};
  }
  return AppliedRecord::open(*request.applied_record).and_then([&](AppliedRecord record) {
    auto outcome = record.forget(
        [&](const auto& /*path*/, const AppliedFile& file) { return file.layer == request.layer; });
    record.remove_if_empty();
    return outcome;
  });
}

Result<std::map<std::string, Side>> uncommitted_job_changes(const fs::path& records,
                                                            const LayerRequest& request) {
  std::map<std::string, Side> sides;
  std::map<std::string, Instant> changed_at;
  for (const auto& name : names_in(records).value_or(Names{})) {
    auto record = AppliedRecord::open(records / name);
    if (!record) {
      return failure_of(record);
    }
    const auto& [folder, files] = record->changes;
    if (!is_within(folder, request.folder) && !is_within(request.folder, folder)) {
      continue;
    }
    if (const auto settled = forget_committed(*record, request); !settled) {
      return failure_of(settled);
    }
    for (const auto& [path, file] : files) {
      const auto inner = path_from(request.folder, folder / path);
      if (inner && !file.gone_at &&
          (!changed_at.contains(*inner) || file.at < changed_at.at(*inner))) {
        changed_at[*inner] = file.at;
        sides[*inner] = {file.before, record->contents(path)};
      }
    }
    record->remove_if_empty();
  }
  return sides;
}

}  // namespace troupe::layers
