#include "drivers/workspace/survey.hpp"

#include <algorithm>
#include <cerrno>
#include <unordered_map>

#include "drivers/posix/environment.hpp"
#include "drivers/runtime/secrets.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/credentials.hpp"
#include "drivers/workspace/large_folders.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::int64_t max_saved_file = 4L << 20;
constexpr std::int64_t max_snapshot = 64L << 20;
constexpr int max_copy_tries = 3;

// The repository above the folder, unless it is one that the folder is in only by accident.
Result<std::optional<Repository>> enclosing_repository(const LayerRequest& request) {
  auto top = request.folder;
  while (top.has_relative_path() && !repository_at(top)) {
    top = top.parent_path();
  }
  const auto repository = repository_at(top);
  const auto inner = path_from(top, request.folder);
  const auto owner = look_at(top / ".git").uid;
  std::error_code no_home;
  if (!request.git || !repository || !inner ||
      fs::equivalent(top, env_value("HOME").value_or(""), no_home) ||
      (owner != ::geteuid() && owner != look_at(request.folder).uid)) {
    return std::nullopt;
  }
  auto git = git_in(request, *repository);
  const bool is_ignored = !ignored_among(git, {*inner}).empty();
  const auto asked = git.result(Done{});
  if (!asked && asked.error().fault == Fault::storage) {
    return failure_of(asked);
  }
  return asked && !is_ignored ? repository : std::nullopt;
}

// Whether errno says that the entry is not the node's to read, or has just been replaced.
bool is_out_of_reach() {
  return errno == EACCES || errno == EPERM || errno == ENOENT || errno == ELOOP || errno == ENOTDIR;
}

class Surveyor {
 public:
  // Without a copy, the folder is only looked at.
  Surveyor(const LayerRequest& request, FolderCopy* copy, std::vector<std::string> secrets)
      : request_(request),
        layer_{request.layer},
        copy_(copy),
        secrets_(std::move(secrets)),
        root_(::open(request.folder.c_str(), O_PATH | O_CLOEXEC)),
        snapshot_(::open(layer_.snapshot().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {
    origin_.request = request;
    exclude(request.layer);
    for (const auto& path : request.hidden) {
      const auto inner = path_from(request.folder, path);
      if (copy != nullptr && inner && look_at(path).kind == Kind::file) {
        origin_.hidden.insert(*inner);
      } else {
        exclude(path);
      }
    }
  }

  Result<Survey> run() && {
    const auto above = enclosing_repository(request_);
    Result<Done> going = above.map([](const auto&) { return Done{}; });
    if (going && *above) {
      going = adopt(**above);
      for (auto folder = request_.folder; going && folder != (*above)->top;) {
        folder = folder.parent_path();
        going = save_rules(folder);
      }
    }
    const auto names = going ? names_in(request_.folder) : Paths{};
    if (!names) {
      return system_failure("read " + request_.folder.string());
    }
    return going.and_then([&](Done) { return walk("", look_at(request_.folder), *names, false); })
        .map([&](const Version&) { return std::move(survey_); });
  }

 private:
  struct Indexed {
    const GitIndex* index;
    const GitIndex::Entry* entry;
    bool staged;
  };

  void exclude(const fs::path& path) {
    if (const auto inner = path_from(request_.folder, path)) {
      origin_.unseen.insert(*inner);
    }
  }

  // Returns the version of the folder's copy. `ignored` says that git ignores all that is in it.
  Result<Version> walk(const std::string& path, const Version& version, Paths names, bool ignored) {
    const auto folder = path.empty() ? request_.folder : request_.folder / path;
    const auto repository =
        !ignored && names.contains(".git") ? repository_at(folder) : std::nullopt;
    auto going = repository ? adopt(*repository) : Done{};
    if (going && !ignored && names.contains(".gitignore")) {
      going = save_rules(folder);
    }
    if (going && copy_ != nullptr) {
      going = copy_->open_folder(path);
    }
    for (auto name = names.begin(); going && name != names.end();) {
      going = note(child_of(path, *name), ignored || is_git_name(*name)).map([&](bool is_shown) {
        name = is_shown ? std::next(name) : names.erase(name);
        return Done{};
      });
    }
    return going.and_then([&](Done) {
      return copy_ == nullptr ? version : copy_->close_folder(path, version, names);
    });
  }

  // Returns whether the path is in the job's view.
  Result<bool> note(const std::string& path, bool in_ignored) {
    Original entry{.version = look_at(path, root_.get()),
                   .tracked = index_.contains(path),
                   .ignored = in_ignored || ignored_.contains(path)};
    const auto kind = entry.version.kind;
    if (kind == Kind::link) {
      survey_.links.insert(path);  // Even an ignored one can lead to what must be protected.
    }
    if (origin_.hidden.contains(path)) {
      return false;
    }
    if (origin_.unseen.contains(path) || path.size() > max_path || kind == Kind::special ||
        kind == Kind::absent || (entry.ignored && copy_ == nullptr)) {
      return leave_unseen(path);
    }
    if (is_git_name(leaf_of(path))) {
      origin_.unseen.insert(path);  // The job sees it, but it is never a change.
    }
    auto shown =
        kind == Kind::folder ? note_folder(path, entry) : note_file(path, entry, in_ignored);
    if (shown.value_or(false)) {
      origin_.entries.emplace_hint(origin_.entries.end(), path, std::move(entry));
    }
    return shown;
  }

  bool leave_unseen(const std::string& path) {
    origin_.unseen.insert(path);
    return false;
  }

  Result<bool> note_folder(const std::string& path, Original& entry) {
    const auto folder = request_.folder / path;
    const bool is_mounted =
        request_.overlays && ignored_.contains(path) && suits_an_overlay(folder);
    auto names = is_mounted ? Paths{} : names_in(folder);
    if (!names) {
      return is_out_of_reach() ? Result<bool>(leave_unseen(path))
                               : system_failure("read " + folder.string());
    }
    if (is_mounted) {
      origin_.mounted.insert(path);
    }
    return walk(path, entry.version, std::move(*names), entry.ignored)
        .map([&](const Version& copy) {
          entry.copy = copy;
          return true;
        });
  }

  // For a link too. A folder of packages holds sample keys and certificates that programs need, so
  // nothing is hidden in an ignored folder.
  Result<bool> note_file(const std::string& path, Original& entry, bool in_ignored) {
    const bool may_hide = copy_ != nullptr && !in_ignored && entry.version.kind == Kind::file;
    const bool wants_scan = may_hide && entry.version.size <= max_scanned;
    const auto* earlier = copy_ == nullptr ? nullptr : copy_->still_valid(path, entry.version);
    Result<bool> shown = true;
    if (copy_ == nullptr) {
      entry.copy = entry.version;
    } else if (earlier != nullptr && (!wants_scan || earlier->scan != Scan::unread)) {
      entry.copy = earlier->copy;
      entry.scan = earlier->scan;
      shown = !may_hide || !hide_credentials(path, entry);
    } else if (entry.version.kind == Kind::link) {
      shown = copy_->put_link(path, entry.version, link_text(path, root_.get()))
                  .map([&](const Version& copy) {
                    entry.copy = copy;
                    return true;
                  });
    } else {
      shown = copy_file(path, entry, may_hide);
    }
    if (!shown.value_or(false) || entry.ignored) {
      return shown;
    }
    return note_second_source(path, entry).map([](Done) { return true; });
  }

  bool hide_credentials(const std::string& path, const Original& entry) {
    const bool hides = !entry.tracked && is_credential_file(path, entry.scan) &&
                       !is_named_by(path, request_.reveal);
    return hides && origin_.hidden.insert(path).second;
  }

  // The user may be saving the file just now, so it is copied until it has held still.
  Result<bool> copy_file(const std::string& path, Original& entry, bool may_hide) {
    for (int tries = 1;; ++tries) {
      const Fd file = open_without_links(request_.folder / path);
      if (!file && !is_out_of_reach()) {
        return system_failure("read " + path);
      }
      entry.version = version_of(file);
      if (entry.version.kind != Kind::file) {
        return leave_unseen(path);
      }
      std::optional<std::string> bytes;
      if (may_hide && entry.version.size <= max_scanned) {
        bytes = read_up_to(file.get(), SIZE_MAX);
        if (errno != 0) {
          return copy_failure(path);
        }
        entry.scan = scan_of(*bytes);
        if (holds_any(*bytes, secrets_)) {
          origin_.hidden.insert(path);
          return false;
        }
      }
      if (may_hide && hide_credentials(path, entry)) {
        return false;
      }
      const auto copy = copy_->put_file(path, entry.version, file, bytes);
      if (!copy) {
        return failure_of(copy);
      }
      entry.copy = *copy;
      if (version_of(file) == entry.version) {
        return true;
      }
      if (tries == max_copy_tries) {
        entry.version.ctime = 0;  // So neither the folder nor git stands in for what the job saw.
        entry.version.size = copy->size;
        return true;
      }
    }
  }

  Result<Done> note_second_source(const std::string& path, Original& entry) {
    const auto indexed = index_.find(path);
    if (indexed != index_.end()) {
      const auto& [index, found, staged] = indexed->second;
      if (index->vouches_for(*found, stamp_of(entry.version))) {
        entry.blob = index->blob(*found);
        entry.committed = !staged;
        return Done{};
      }
    }
    const bool is_link = entry.version.kind == Kind::link;
    if (!is_link && entry.version.size > std::min(max_saved_file, max_snapshot - saved_)) {
      return Done{};
    }
    const auto file = (copy_ == nullptr ? request_.folder : layer_.view()) / path;
    const auto bytes =
        is_link ? link_text(file) : read_regular_file(file, max_saved_file).value_or("");
    if (std::ssize(bytes) != entry.version.size) {
      return Done{};
    }
    if (!write_all(snapshot_.get(), bytes)) {
      return system_failure("write " + layer_.snapshot().string());
    }
    entry.offset = std::exchange(saved_, saved_ + entry.version.size);
    return Done{};
  }

  Result<Done> save_rules(const fs::path& folder) {
    const auto rules = read_regular_file(folder / ".gitignore", max_saved_file);
    return make_folders(layer_.rules(folder)).and_then([&](Done) {
      return write_file(layer_.rules(folder) / ".gitignore", rules.value_or(""));
    });
  }

  Result<Done> adopt(Repository repository) {
    exclude(repository.git_dir);
    exclude(repository.common_dir);
    const auto hooks = repository.common_dir / "hooks";
    for (const auto& name : names_in(hooks).value_or(Paths{})) {
      survey_.run_by_git.push_back(hooks / name);
    }
    auto asked = request_.git ? ask_git(repository) : Done{};
    origin_.repositories.push_back(repository);
    return asked.and_then([&](Done) { return make_folders(layer_.rules(repository.top)); });
  }

  Result<Done> ask_git(Repository& repository) {
    auto git = git_in(request_, repository);
    auto& [settings, index_file, index] = survey_.repositories[repository.top];
    settings = read_settings(git, repository, request_.target);
    survey_.run_by_git.insert(survey_.run_by_git.end(), settings.run_by_git.begin(),
                              settings.run_by_git.end());
    index_file = layer_.live() / ("index-" + std::to_string(survey_.repositories.size()));
    index = copy_index(git, repository, settings, index_file);
    git.set_variable("GIT_INDEX_FILE", index_file);
    const auto known = read_refs(git, repository);
    if (is_within(request_.folder, repository.top)) {
      origin_.main = repository;
      origin_.known_commits = known;
    }
    const auto staged =
        repository.head.empty()
            ? Paths{}
            : paths_in(git.run({"diff-index", "--cached", "--name-only", "-z", repository.head}));
    const PathMap paths(request_.folder, repository);
    for (const auto& entry : index.entries()) {
      if (auto path = paths.from_folder(entry.path)) {
        index_[std::move(*path)] = {&index, &entry,
                                    repository.head.empty() || staged.contains(entry.path)};
      }
    }
    for (const auto& path : ignored_in(git, repository, request_.folder)) {
      ignored_.insert(paths.from_folder(path).value_or(""));
    }
    return git.result(Done{}).map_error([&](Failure failure) {
      failure.message += " (in " + repository.top.string() + ')';
      return failure;
    });
  }

  const LayerRequest& request_;
  LayerFolder layer_;
  FolderCopy* copy_;
  std::vector<std::string> secrets_;
  Fd root_;
  Fd snapshot_;
  std::int64_t saved_ = 0;
  std::unordered_map<std::string, Indexed> index_;
  Paths ignored_;  // Without what lies in them.
  Survey survey_;
  Origin& origin_ = survey_.origin;
};

}  // namespace

Result<Survey> survey_and_copy(const LayerRequest& request) {
  auto secrets = readable_secrets(request.node_secrets);
  Digest conditions(Digest::Algorithm::sha256);
  conditions.add(request.boot_id);
  for (const auto& secret : Paths(secrets.begin(), secrets.end())) {
    conditions.add(secret + '\0');
  }
  return FolderCopy::open(request, conditions.hex()).and_then([&](FolderCopy copy) {
    return Surveyor(request, &copy, std::move(secrets)).run().and_then([&](Survey survey) {
      return copy.finish(survey.origin.entries).map([&](Done) { return std::move(survey); });
    });
  });
}

Result<Survey> survey_in_place(const LayerRequest& request) {
  return Surveyor(request, nullptr, {}).run().map([](Survey survey) {
    survey.origin.in_place = true;
    return survey;
  });
}

}  // namespace troupe::layers
