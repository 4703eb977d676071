#include <algorithm>

#include <fmt/format.h>

#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/manifest.hpp"
#include "drivers/workspace/setup_layer.hpp"
#include "drivers/workspace/tree.hpp"
#include "drivers/workspace/tree_sync.hpp"

namespace troupe::layers {
namespace {

// Every source is newer than this time, the start of 2001. So no build tool takes what the set-up
// built for the output of a job's other files.
constexpr std::int64_t long_ago = 978'307'200'000'000'000;

// git is told of a larger folder as a whole, since each rule slows its every look at a file.
constexpr std::size_t max_single_files = 100;

class SetupCollector {
 public:
  SetupCollector(const LayerFolder& layer, SetupLayer result, Entries sources, Paths unseen,
                 Trust trust)
      : view_(real_path(layer.view())),
        result_(std::move(result)),
        sources_(std::move(sources)),
        unseen_(std::move(unseen)),
        trust_(trust) {}

  Result<Paths> collect(const fs::path& home) && {
    return make_folders(result_.workspace())
        .and_then([&](Done) { return move_additions(""); })
        .and_then([&](Done) { return move_home(home); })
        .and_then([&](Done) {
          list_additions("");
          Paths in_home;
          tidy(result_.home(), "", in_home);
          return write_list(result_.tops(), tops_);
        })
        .and_then([&](Done) { return write_list(result_.unlisted(), unlisted_); })
        .and_then([&](Done) { return sync_tree(result_.root); })
        .map([&](Done) { return std::move(edited_); });
  }

 private:
  static Result<Done> write_list(const fs::path& file, const Paths& paths) {
    return write_file(file, fmt::to_string(fmt::join(paths, std::string_view("\0", 1))));
  }

  static Result<Done> move_entry(const fs::path& from, const fs::path& to) {
    make_readable(from, stat_entry(from));
    return make_folders(to.parent_path()).and_then([&](Done) -> Result<Done> {
      return ::rename(from.c_str(), to.c_str()) == 0 ? Result<Done>()
                                                     : system_failure("move " + from.string());
    });
  }

  // The set-up could write to the folder around its HOME, and so put a link in its place.
  [[nodiscard]] Result<Done> move_home(const fs::path& home) const {
    return stat_entry(home).kind == Kind::folder ? move_entry(home, result_.home())
                                                 : make_folders(result_.home());
  }

  Result<Done> move_additions(const std::string& folder) {
    make_readable(view_ / folder, stat_entry(view_ / folder));
    Result<Done> outcome = Done{};
    for (const auto& name : names_in(view_ / folder).value_or(Names{})) {
      const auto path = child_of(folder, name);
      const auto found = stat_entry(view_ / path);
      const auto source = sources_.find(path);
      if (!outcome || is_git_name(name) || unseen_.contains(path)) {
        continue;
      }
      if (source == sources_.end()) {
        outcome = move_entry(view_ / path, result_.workspace() / path);
      } else if (found.kind == Kind::folder && source->second.copy.kind == Kind::folder) {
        outcome = move_additions(path);
      } else if (found.size != source->second.copy.size ||
                 found.mtime != source->second.copy.mtime) {
        edited_.insert(path);
      }
    }
    return outcome;
  }

  void list_additions(const std::string& folder) {
    const auto& root = result_.workspace();
    for (const auto& name : names_in(root / folder).value_or(Names{})) {
      const auto path = child_of(folder, name);
      if (sources_.contains(path)) {
        list_additions(path);
        continue;
      }
      Paths files;
      tidy(root, path, files);
      if (!files.empty()) {
        tops_.insert(path);
      }
      unlisted_.merge(files.size() > max_single_files ? Paths{path} : std::move(files));
    }
  }

  // Removes what no layer may hold, and lists the files that stay. Python's sources keep their
  // times, since its compiled files are valid only with those.
  void tidy(const fs::path& root, const std::string& path, Paths& files) const {
    const auto place = root / path;
    const auto found = stat_entry(place);
    if (found.kind == Kind::special || (trust_ == Trust::untrusted && steers_agents(path))) {
      static_cast<void>(remove_entry(place));
      return;
    }
    if (found.kind == Kind::folder) {
      make_readable(place, found);
      for (const auto& name : names_in(place).value_or(Names{})) {
        tidy(root, child_of(path, name), files);
      }
    } else {
      files.insert(path);
    }
    if (root == result_.workspace() && !path.ends_with(".py")) {
      set_mtime(place, long_ago);
    }
  }

  fs::path view_;
  SetupLayer result_;
  Entries sources_;
  Paths unseen_;
  Trust trust_;
  Paths edited_;
  Paths tops_;
  Paths unlisted_;
};

}  // namespace

Result<Paths> collect_setup(const LayerFolder& layer, const fs::path& home,
                            const SetupLayer& result, Trust trust) {
  auto origin = load<Origin>(layer.origin());
  auto sources = origin ? read_manifest(layer.sources()) : failure_of(origin);
  if (!sources) {
    return failure_of(sources);
  }
  if (!*origin || !*sources) {
    return fail(Fault::not_found, "the set-up's copy of the project is gone");
  }
  return SetupCollector(layer, result, std::move((*sources)->entries), std::move((*origin)->unseen),
                        trust)
      .collect(home);
}

}  // namespace troupe::layers
