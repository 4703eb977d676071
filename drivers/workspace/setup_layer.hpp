#pragma once

#include "drivers/workspace/records.hpp"

// A set-up layer holds the files that a set-up added to its workspace, and its HOME. Jobs see them
// under their own files, and never write to the layer.
namespace troupe::layers {

struct SetupLayer {
  fs::path root;

  [[nodiscard]] fs::path workspace() const { return root / "workspace"; }
  [[nodiscard]] fs::path home() const { return root / "home"; }
  // Both lists have paths that each end with a NUL.
  [[nodiscard]] fs::path tops() const { return root / "tops"; }
  [[nodiscard]] fs::path unlisted() const { return root / "unlisted"; }
};

// Returns the outermost paths that the set-up made and filled.
Paths top_paths_of(const SetupLayer& setup);

// Records what a set-up's view holds, so that what it adds can be told from that.
Result<Done> note_sources(const LayerFolder& layer);

// Shows the request's set-up layer in the workspace and in HOME: as overlays if there are any, and
// otherwise as copies. A set-up always gets copies, since they become part of its own layer.
Result<Done> show_setup(Origin& origin, Workspace& workspace);

enum class Trust : std::uint8_t { trusted, untrusted };

// Moves what a set-up has left to `result`, and syncs that. Of an untrusted set-up's files, those
// that could steer an agent are left out. Returns the project's own files that the set-up changed,
// which no layer holds. After a crash this can be repeated.
Result<Paths> collect_setup(const LayerFolder& layer, const fs::path& home,
                            const SetupLayer& result, Trust trust);

// Returns a job's exclude file without the rules that only hide the layer's files from its git.
std::string without_setup_rules(std::string excludes);

// A file of the layer that the job has added to git is the job's own. This puts each such file into
// the job's view, and returns them. `added` may have other paths too.
Result<Paths> adopt_setup_files(const Origin& origin, const Paths& added);

// Whether a new entry of the job's view is only the set-up layer's own, as the job found it.
bool is_setup_entry(const Origin& origin, const std::string& path, const Version& found);

}  // namespace troupe::layers
