#include "drivers/workspace/survey.hpp"

#include <unordered_map>

#include <fmt/format.h>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::int64_t max_saved_file = 4L << 20;
constexpr std::int64_t max_snapshot = 64L << 20;

struct IndexEntry {
  std::string blob;
  std::string times;  // Of the file, when git last found it to equal the blob.
};

// As `git ls-files --debug` starts its lines on an entry. Asking git which files are modified would
// run filters.
std::string index_times(const Version& file) {
  constexpr std::int64_t second = 1'000'000'000;
  return fmt::format("  ctime: {}:{}\n  mtime: {}:{}\n", file.ctime / second, file.ctime % second,
                     file.mtime / second, file.mtime % second);
}

// The repository above the folder, unless it is one that the folder is in only by accident.
std::optional<Repository> enclosing_repository(const LayerRequest& request) {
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
  const auto ignored = ignored_among(*request.git, *repository, {*inner});
  return ignored && ignored->empty() ? repository : std::nullopt;
}

class Surveyor {
 public:
  explicit Surveyor(const LayerRequest& request)
      : request_(request),
        layer_{request.layer},
        snapshot_(::open(layer_.snapshot().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {
    origin_.request = request;
    exclude(request.layer);
    for (const auto& path : request.hidden) {
      exclude(path);
    }
  }

  Result<Survey> run() && {
    Result<Done> going = Done{};
    if (const auto above = enclosing_repository(request_)) {
      going = adopt(*above);
      for (auto folder = request_.folder; going && folder != above->top;) {
        folder = folder.parent_path();
        going = save_rules(folder);
      }
    }
    return going.and_then([&](Done) { return walk(""); }).map([&](Done) {
      return std::move(survey_);
    });
  }

 private:
  void exclude(const fs::path& path) {
    if (const auto inner = path_from(request_.folder, path)) {
      origin_.unseen.insert(*inner);
    }
  }

  Result<Done> walk(const std::string& path) {
    const auto folder = path.empty() ? request_.folder : request_.folder / path;
    const auto names = names_in(folder);
    if (!names) {
      origin_.unseen.insert(path);
      return path.empty() ? system_failure("read " + folder.string()) : Result<Done>(Done{});
    }
    const auto repository = names->contains(".git") ? repository_at(folder) : std::nullopt;
    auto going = repository ? adopt(*repository) : Done{};
    if (going && names->contains(".gitignore")) {
      going = save_rules(folder);
    }
    for (auto name = names->begin(); going && name != names->end(); ++name) {
      going = note(child_of(path, *name));
    }
    return going;
  }

  Result<Done> note(const std::string& path) {
    const auto file = request_.folder / path;
    const auto version = look_at(file);
    if (origin_.unseen.contains(path) || is_git_name(leaf_of(path)) || path.size() > max_path ||
        version.kind == Kind::special || version.kind == Kind::absent) {
      origin_.unseen.insert(path);
      return Done{};
    }
    survey_.foreign = survey_.foreign || version.uid != uid_ || version.gid != gid_;
    const auto indexed = index_.find(path);
    auto& entry = origin_.entries[path] = {.version = version, .tracked = indexed != index_.end()};
    if (version.kind == Kind::folder) {
      return walk(path);
    }
    if (version.kind == Kind::link) {
      survey_.links.insert(path);
      return save(entry, link_text(file));
    }
    if (entry.tracked && indexed->second.times == index_times(version)) {
      entry.blob = indexed->second.blob;
    } else if (version.size <= std::min(max_saved_file, max_snapshot - saved_)) {
      return save(entry, read_regular_file(file, max_saved_file).value_or(""));
    }
    return Done{};
  }

  Result<Done> save(Original& entry, const std::string& bytes) {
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

  Result<Done> adopt(const Repository& repository) {
    origin_.repositories.push_back(repository);
    exclude(repository.git_dir);
    exclude(repository.common_dir);
    const auto hooks = repository.common_dir / "hooks";
    for (const auto& name : names_in(hooks).value_or(Paths{})) {
      survey_.run_by_git.push_back(hooks / name);
    }
    if (!request_.git) {
      return Done{};
    }
    if (is_within(request_.folder, repository.top)) {
      origin_.main = repository;
    }
    return make_folders(layer_.rules(repository.top))
        .and_then([&](Done) { return read_index(repository); })
        .and_then([&](Done) { return read_ignored(repository); })
        .and_then([&](Done) { return read_config(repository); });
  }

  Result<std::vector<std::string>> ask(const Repository& repository,
                                       const std::vector<std::string>& arguments) const {
    return output_of(git_command(*request_.git, repository, arguments)).map([](const auto& output) {
      return split(output, '\0');
    });
  }

  // An entry is "MODE BLOB STAGE\tPATH", a NUL, and indented lines that run up to the next entry.
  Result<Done> read_index(const Repository& repository) {
    return ask(repository, {"ls-files", "-z", "--stage", "--debug"}).map([&](const auto& pieces) {
      for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
        std::string_view entry = pieces[i];
        while (entry.starts_with(' ')) {
          entry.remove_prefix(std::min(entry.find('\n'), entry.size() - 1) + 1);
        }
        const auto tab = entry.find('\t');
        const std::string name(entry.substr(tab + 1));
        const auto path = path_from(request_.folder, repository.top / name);
        if (path && !covers(origin_.unseen, *path)) {
          index_[*path] = {std::string(entry.substr(7, tab - 9)),
                           pieces[i + 1].substr(0, pieces[i + 1].find("  dev"))};
        } else if (entry[tab - 1] == '0') {
          survey_.unshown[repository.top] += name + '\0';
        }
      }
      return Done{};
    });
  }

  // git also lists a folder that no rule names if it ignores all that is in it, so ask again.
  Result<Done> read_ignored(const Repository& repository) {
    const auto scope = path_from(repository.top, request_.folder).value_or(".");
    return ask(repository, {"--literal-pathspecs", "ls-files", "-z", "--others", "--ignored",
                            "--exclude-standard", "--directory", "--", scope})
        .and_then([&](const auto& listed) {
          Paths paths;
          for (const auto& path : listed) {
            paths.insert(path.ends_with('/') ? parent_of(path) : path);
          }
          return ignored_among(*request_.git, repository, paths);
        })
        .map([&](const Paths& ignored) {
          for (const auto& path : ignored) {
            exclude(repository.top / path);
          }
          return Done{};
        });
  }

  Result<Done> read_config(const Repository& repository) {
    const char* const keys = R"(^(core\.hookspath|include(if\..*)?\.path)$)";
    return ask(repository, {"config", "-z", "--path", "--get-regexp", keys})
        .map([&](const auto& settings) {
          for (const auto& setting : settings) {
            const auto& base = setting.starts_with("core") ? repository.top : repository.common_dir;
            survey_.run_by_git.push_back(base / setting.substr(setting.find('\n') + 1));
          }
          return Done{};
        });
  }

  const LayerRequest& request_;
  LayerFolder layer_;
  Fd snapshot_;
  std::int64_t saved_ = 0;
  uid_t uid_ = ::geteuid();
  gid_t gid_ = ::getegid();
  std::unordered_map<std::string, IndexEntry> index_;
  Survey survey_;
  Origin& origin_ = survey_.origin;
};

}  // namespace

Result<Survey> survey_folder(const LayerRequest& request) { return Surveyor(request).run(); }

}  // namespace troupe::layers
