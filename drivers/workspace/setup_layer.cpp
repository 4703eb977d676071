#include "drivers/workspace/setup_layer.hpp"

#include "drivers/git/names.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/manifest.hpp"
#include "drivers/workspace/place.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"
#include "drivers/workspace/view.hpp"

namespace troupe::layers {
namespace {

constexpr std::string_view setup_rules_start = "\n# The set-up made these files.\n";
constexpr std::string_view setup_rules_end = "# The set-up's files end here.\n";

Paths read_path_list(const fs::path& file) {
  return paths_in(read_regular_file(file, SIZE_MAX).value_or(""));
}

// Calls `visit` for the entry at `path`, and for all that is below it.
void for_each_entry(const fs::path& root, const std::string& path, const auto& visit) {
  const auto found = stat_entry(root / path);
  visit(path, found);
  for (const auto& name :
       found.kind == Kind::folder ? names_in(root / path).value_or(Names{}) : Names{}) {
    for_each_entry(root, child_of(path, name), visit);
  }
}

// Copies the entries that `to` lacks, and lists the outermost of them in `copied`.
Result<Done> copy_missing(const fs::path& from, const fs::path& to, const std::string& folder,
                          Paths& copied) {
  Result<Done> outcome = Done{};
  for (const auto& name : names_in(from / folder).value_or(Names{})) {
    const auto path = child_of(folder, name);
    const auto present = stat_entry(to / path).kind;
    if (std::set<fs::path> unreadable; outcome && present == Kind::absent) {
      copied.insert(path);
      outcome = copy_tree(from / path, to / path, unreadable);
    } else if (outcome && present == Kind::folder && stat_entry(from / path).kind == Kind::folder) {
      outcome = copy_missing(from, to, path, copied);
    }
  }
  return outcome;
}

// The copies get entries that were absent before the run, so only a write makes one a change.
Result<Done> copy_setup(const SetupLayer& setup, Origin& origin) {
  const auto view = real_path(LayerFolder{origin.request.layer}.view());
  Paths in_home;
  Paths in_view;
  return copy_missing(setup.home(), origin.request.home, "", in_home)
      .and_then([&](Done) { return copy_missing(setup.workspace(), view, "", in_view); })
      .map([&](Done) {
        for (const auto& top : in_view) {
          for_each_entry(view, top, [&](const std::string& path, const Version& copy) {
            origin.entries.try_emplace(path, Original{.copy = copy});
          });
        }
        return Done{};
      });
}

// Without these rules, the job's `git add -A` would commit what the project forgot to ignore.
Result<Done> hide_from_git(const SetupLayer& setup, const Origin& origin) {
  std::map<const Repository*, std::string> rules;
  for (const auto& path : read_path_list(setup.unlisted())) {
    if (const auto* repository = origin.repository_of(path)) {
      rules[repository] +=
          ignore_rule_for(PathMap(origin.request.folder, *repository).from_top(path));
    }
  }
  Result<Done> outcome = Done{};
  for (const auto& [repository, added] : rules) {
    const auto file = origin.job_git_dir(repository->common_dir) / "info/exclude";
    auto text = read_regular_file(file, SIZE_MAX).value_or("");
    text.append(setup_rules_start).append(added).append(setup_rules_end);
    outcome = outcome ? write_file(file, text) : outcome;
  }
  return outcome;
}

Result<Done> lay_over(const fs::path& lower, const fs::path& work, SandboxMount& mount) {
  if (names_in(lower).value_or(Names{}).empty()) {
    return Done{};
  }
  mount = {SandboxMount::Kind::overlay, mount.target, lower, mount.source, work};
  return make_folders(work);
}

// An overlay shows the layer's file unless the job has put something at or above its path.
bool shows_through(const Origin& origin, const std::string& path) {
  return stat_entry(origin.job_file(path)).kind == Kind::absent &&
         !at_or_above(parent_of(path), [&](const std::string& folder) {
           const auto kind = stat_entry(origin.job_file(folder)).kind;
           return kind != Kind::absent &&
                  (kind != Kind::folder || is_opaque(origin.job_file(folder)));
         });
}

}  // namespace

Paths top_paths_of(const SetupLayer& setup) { return read_path_list(setup.tops()); }

Result<Done> note_sources(const LayerFolder& layer) {
  Entries sources;
  for_each_entry(layer.view(), "",
                 [&](const std::string& path, const Version& copy) { sources[path].copy = copy; });
  return write_manifest(layer.sources(), "", 0, sources);
}

Result<Done> show_setup(Origin& origin, Workspace& workspace) {
  const auto& request = origin.request;
  const SetupLayer setup{request.setup.value()};
  if (!request.overlays || request.builds_setup) {
    return copy_setup(setup, origin).and_then([&](Done) { return hide_from_git(setup, origin); });
  }
  const auto work = LayerFolder{request.layer}.live() / "work";
  return lay_over(setup.workspace(), work / "workspace", workspace.mounts.front())
      .and_then([&](Done) { return lay_over(setup.home(), work / "home", workspace.home); })
      .and_then([&](Done) { return hide_from_git(setup, origin); });
}

std::string without_setup_rules(std::string excludes) {
  const auto start = excludes.find(setup_rules_start);
  const auto end = excludes.find(setup_rules_end, start);
  return end == std::string::npos ? excludes : excludes.erase(start + 1, end - start - 1);
}

Result<Paths> adopt_setup_files(const Origin& origin, const Paths& added) {
  if (!origin.request.setup) {
    return Paths{};
  }
  const auto layer = real_path(SetupLayer{*origin.request.setup}.workspace());
  View view(real_path(LayerFolder{origin.request.layer}.view()));
  Paths adopted;
  for (const auto& path : added) {
    const Side side{stat_entry(layer / path), layer / path};
    if (!has_contents(side.version) || !Place(side.contents).reachable()) {
      continue;
    }
    adopted.insert(path);
    if (!origin.request.overlays || !shows_through(origin, path)) {
      continue;
    }
    const auto place = view.vacate(path);
    if (!place || !Place(*place).create(side)) {
      return place ? system_failure("write " + place->string()) : failure_of(place);
    }
  }
  return view.close().map([&](Done) { return std::move(adopted); });
}

// An overlay copies a file into the view as soon as it is opened for writing, or touched.
bool is_setup_entry(const Origin& origin, const std::string& path, const Version& found) {
  if (!origin.request.setup || origin.legacy.shown.contains(path)) {
    return false;
  }
  const auto own = SetupLayer{*origin.request.setup}.workspace() / path;
  const auto kept = stat_entry(own);
  if (found.kind == Kind::folder) {
    return kept.kind == Kind::folder || origin.at(path).copy.kind == Kind::folder;
  }
  return found.kind == Kind::file && kept.kind == Kind::file && kept.size == found.size &&
         same_contents(open_without_links(own), open_job_entry(origin, path, Kind::file));
}

}  // namespace troupe::layers
