#include "drivers/workspace/survey.hpp"

#include <algorithm>
#include <cerrno>

#include "drivers/secrets/secrets.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/credentials.hpp"
#include "drivers/workspace/large_folders.hpp"
#include "drivers/workspace/setup_layer.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::int64_t max_saved_file = 4L << 20;
constexpr std::int64_t max_snapshot = 64L << 20;
constexpr std::int64_t max_saved_ignored_file = 16L << 10;
constexpr int max_saved_ignored = 500;
constexpr int max_copy_tries = 3;

// Whether errno says that the node may not read the entry, or that it has just been replaced.
bool is_out_of_reach() {
  return errno == EACCES || errno == EPERM || errno == ENOENT || errno == ELOOP || errno == ENOTDIR;
}

class Surveyor {
 public:
  // If `copy` is null, the folder is only scanned.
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
      if (copy != nullptr && inner && stat_entry(path).kind == Kind::file) {
        origin_.hidden.insert(*inner);
      } else {
        exclude(path);
      }
    }
  }

  Result<Survey> run() && {
    const auto above = enclosing_repository(request_);
    Result<Done> outcome = above.map([](const auto&) { return Done{}; });
    Context top;
    if (outcome && *above) {
      outcome = adopt(**above, top);
      for (auto folder = request_.folder; outcome && folder != (*above)->top;) {
        folder = folder.parent_path();
        outcome = save_rules(folder);
      }
    }
    const auto names = outcome ? names_in(request_.folder) : Paths{};
    if (!names) {
      return system_failure("read " + request_.folder.string());
    }
    return outcome
        .and_then([&](Done) { return walk("", stat_entry(request_.folder), *names, top); })
        .map([&](const Original&) { return std::move(survey_); });
  }

 private:
  // A Context holds what is true of all the entries of one folder.
  struct Context {
    const SurveyedRepository* repository = nullptr;
    bool ignored = false;
    bool intact = false;  // The copies of the folder's files are known to match the manifest.
  };

  void exclude(const fs::path& path) {
    if (const auto inner = path_from(request_.folder, path)) {
      origin_.unseen.insert(*inner);
    }
  }

  // Returns the folder's own entry, with only `copy` and `scan` filled in.
  Result<Original> walk(const std::string& path, const Version& version, Paths names,
                        Context context) {
    const auto folder = path.empty() ? request_.folder : request_.folder / path;
    const auto repository =
        !context.ignored && names.contains(".git") ? repository_at(folder) : std::nullopt;
    auto outcome = repository ? adopt(*repository, context) : Done{};
    if (outcome && !context.ignored && names.contains(".gitignore")) {
      outcome = save_rules(folder);
    }
    // A job's changes to git's own files are not tracked, so the copies of those are always
    // checked.
    const bool has_git = names.contains(".git") || covers(origin_.unseen, path);
    context.intact = copy_ != nullptr && !has_git && copy_->is_intact(path);
    if (outcome && copy_ != nullptr) {
      outcome = copy_->open_folder(path);
    }
    const auto count = names.size();
    for (auto name = names.begin(); outcome && name != names.end();) {
      auto own = context;
      if (is_git_name(*name)) {
        own = {.repository = context.repository, .ignored = true};
      }
      outcome = note(child_of(path, *name), own).map([&](bool is_shown) {
        name = is_shown ? std::next(name) : names.erase(name);
        return Done{};
      });
    }
    const bool is_whole =
        !has_git && names.size() == count && std::ranges::none_of(names, is_git_name);
    return outcome
        .and_then([&](Done) {
          return copy_ == nullptr ? version : copy_->close_folder(path, version, names);
        })
        .map([&](const Version& copy) {
          return Original{.copy = copy, .scan = is_whole ? Scan::plain : Scan::unread};
        });
  }

  // git replaces a checkout's files and never writes to them, so there a folder that has not
  // changed has the same files as last time. Only its subfolders are looked at.
  Result<Done> reuse_entries(const std::string& folder, const Context& context) {
    Result<Done> outcome = Done{};
    auto next = origin_.entries.end();
    for (auto& node : copy_->take_entries(folder)) {
      if (node.mapped().version.kind == Kind::folder) {
        outcome = outcome.and_then([&](Done) { return note(node.key(), context); }).map([](bool) {
          return Done{};
        });
        continue;
      }
      if (node.mapped().version.kind == Kind::link) {
        survey_.links.insert(node.key());
      }
      if (outcome && node.key().ends_with("/.gitignore")) {
        outcome = save_rules(request_.folder / folder);
      }
      next = std::next(origin_.entries.insert(next, std::move(node)));
    }
    return outcome;
  }

  // Returns whether the path is in the job's view.
  Result<bool> note(const std::string& path, const Context& context) {
    const auto* repository = context.repository;
    const auto* tracked = repository == nullptr ? nullptr : repository->find(path);
    const bool starts_ignored =
        repository != nullptr && tracked == nullptr && repository->ignored.contains(path);
    Original entry{.version = stat_entry(path, root_.get()),
                   .tracked = tracked != nullptr || is_checkout_,
                   .ignored = context.ignored || starts_ignored};
    const auto kind = entry.version.kind;
    if (kind == Kind::link) {
      survey_.links.insert(path);  // Even an ignored link can lead to a protected path.
    }
    if (origin_.hidden.contains(path) || (entry.ignored && gives_way_to_setup(path, kind))) {
      return false;
    }
    if (origin_.unseen.contains(path) || path.size() > max_path || kind == Kind::special ||
        kind == Kind::absent || (entry.ignored && copy_ == nullptr)) {
      return leave_unseen(path);
    }
    if (is_git_name(leaf_of(path))) {
      origin_.unseen.insert(path);  // The job sees this entry, but it is never a change.
    }
    auto shown =
        kind == Kind::folder ? note_folder(path, entry, context) : note_file(path, entry, context);
    if (shown.value_or(false) && kind != Kind::folder &&
        (!entry.ignored || may_save_ignored(entry)) &&
        (tracked == nullptr || !repository->record_blob(*tracked, entry))) {
      shown = save_contents(path, entry).map([](Done) { return true; });
    }
    if (shown.value_or(false)) {
      origin_.entries.emplace_hint(origin_.entries.end(), path, std::move(entry));
    }
    return shown;
  }

  // The user's own packages would mix with those of a set-up.
  [[nodiscard]] bool gives_way_to_setup(const std::string& path, Kind kind) const {
    return !is_git_name(leaf_of(path)) &&
           (setup_paths_.contains(path) || (request_.builds_setup && kind == Kind::folder));
  }

  // A job seldom stops ignoring a file and changes it too, so few are worth a place in the
  // snapshot.
  bool may_save_ignored(const Original& entry) {
    return entry.version.size <= max_saved_ignored_file && ++saved_ignored_ <= max_saved_ignored;
  }

  bool leave_unseen(const std::string& path) {
    origin_.unseen.insert(path);
    return false;
  }

  Result<bool> note_folder(const std::string& path, Original& entry, Context context) {
    if (const auto* earlier = is_checkout_ && copy_ != nullptr
                                  ? copy_->still_valid(path, entry.version, false)
                                  : nullptr;
        earlier != nullptr && earlier->scan == Scan::plain && copy_->is_intact(path)) {
      entry = *earlier;
      return reuse_entries(path, context).map([](Done) { return true; });
    }
    const auto folder = request_.folder / path;
    const bool starts_ignored = entry.ignored && !std::exchange(context.ignored, true);
    const bool is_mounted = request_.overlays && starts_ignored && suits_an_overlay(folder);
    auto names = is_mounted ? Paths{} : names_in(folder);
    if (!names) {
      return is_out_of_reach() ? Result<bool>(leave_unseen(path))
                               : system_failure("read " + folder.string());
    }
    if (is_mounted) {
      origin_.mounted.insert(path);
    }
    return walk(path, entry.version, std::move(*names), context).map([&](const Original& walked) {
      entry.copy = walked.copy;
      entry.scan = walked.scan;
      return true;
    });
  }

  // Records a file or a link. A folder of packages holds sample keys and certificates that programs
  // need, so nothing is hidden in an ignored folder.
  Result<bool> note_file(const std::string& path, Original& entry, const Context& context) {
    const bool may_hide = copy_ != nullptr && !context.ignored && entry.version.kind == Kind::file;
    const bool wants_scan = may_hide && entry.version.size <= max_scanned;
    const auto* earlier =
        copy_ == nullptr ? nullptr : copy_->still_valid(path, entry.version, context.intact);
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
    return shown;
  }

  bool hide_credentials(const std::string& path, const Original& entry) {
    const bool hides = !entry.tracked && is_credential_file(path, entry.scan) &&
                       !is_named_by(path, request_.reveal);
    return hides && origin_.hidden.insert(path).second;
  }

  // The user may be saving the file just now, so the copy is repeated if the file changes
  // meanwhile.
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
        // With no ctime, neither the folder's file nor git's blob is taken for what the job saw.
        entry.version.ctime = 0;
        entry.version.size = copy->size;
        return true;
      }
    }
  }

  // A checkout has no user, and git has all of its files, so it needs no snapshot.
  Result<Done> save_contents(const std::string& path, Original& entry) {
    const bool is_link = entry.version.kind == Kind::link;
    if (is_checkout_ ||
        (!is_link && entry.version.size > std::min(max_saved_file, max_snapshot - saved_))) {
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

  Result<Done> adopt(Repository repository, Context& context) {
    exclude(repository.git_dir);
    exclude(repository.common_dir);
    const auto hooks = repository.common_dir / "hooks";
    for (const auto& name : names_in(hooks).value_or(Paths{})) {
      survey_.run_by_git.push_back(hooks / name);
    }
    auto asked = request_.git ? ask_git(repository, context) : Done{};
    origin_.repositories.push_back(repository);
    return asked.and_then([&](Done) { return make_folders(layer_.rules(repository.top)); });
  }

  Result<Done> ask_git(Repository& repository, Context& context) {
    return survey_repository(request_, repository, layer_.live() / "index")
        .map([&](SurveyedRepository found) {
          const auto& named = found.settings.run_by_git;
          survey_.run_by_git.insert(survey_.run_by_git.end(), named.begin(), named.end());
          if (is_within(request_.folder, repository.top)) {
            origin_.main = repository;
            origin_.known_commits = found.known_commits;
          }
          context.repository =
              &survey_.repositories.emplace(repository.top, std::move(found)).first->second;
          return Done{};
        });
  }

  const LayerRequest& request_;
  LayerFolder layer_;
  FolderCopy* copy_;
  std::vector<std::string> secrets_;
  Fd root_;
  Fd snapshot_;
  std::int64_t saved_ = 0;
  int saved_ignored_ = 0;
  bool is_checkout_ = request_.target == ChangeTarget::forge;
  Paths setup_paths_ = request_.setup ? top_paths_of({*request_.setup}) : Paths{};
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
