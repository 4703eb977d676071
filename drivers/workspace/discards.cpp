#include "drivers/workspace/discards.hpp"

#include "drivers/posix/files.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/git.hpp"

namespace troupe::layers {
namespace {

using Blobs = std::map<std::string, std::string>;

// By their paths from the folder. Empty while nothing is committed.
Blobs committed_blobs(const Origin& origin) {
  Blobs blobs;
  const auto command =
      git_command(*origin.request.git, *origin.main, {"ls-tree", "-r", "-z", "HEAD"});
  for (const auto& entry : split(output_of(command).value_or(""), '\0')) {  // "MODE TYPE ID\tPATH"
    const auto tab = entry.find('\t');
    const auto id = entry.rfind(' ', tab) + 1;
    if (const auto path =
            path_from(origin.request.folder, origin.main->top / entry.substr(tab + 1))) {
      blobs[*path] = entry.substr(id, tab - id);
    }
  }
  return blobs;
}

bool changes_only_the_mode(const LayerFolder& layer, const Change& change) {
  const Fd before = open_regular_file(layer.before(change));
  return before && same_contents(before, open_regular_file(layer.after(change)));
}

}  // namespace

Result<Discards> find_discards(const LayerFolder& layer, const Origin& origin,
                               const ChangeSet& changes) {
  Discards discards;
  const auto committed = origin.main && !changes.empty() ? committed_blobs(origin) : Blobs();
  std::vector<std::string> rewritten;
  std::string files;
  for (const auto& [path, change] : changes) {
    const auto* repository = origin.repository_of(path);
    if (committed.empty() || change.withheld || repository == nullptr ||
        repository->top != origin.main->top) {
      continue;
    }
    if (!committed.contains(path)) {
      if (change.after.kind == Kind::absent && change.before.kind != Kind::folder) {
        discards.deleted.insert(path);
      }
    } else if (change.after.kind == Kind::file && !changes_only_the_mode(layer, change)) {
      rewritten.push_back(path);
      files += layer.after(change).string() + '\n';
    }
  }
  if (rewritten.empty()) {
    return discards;
  }
  const auto command = git_command(*origin.request.git, *origin.main,
                                   {"hash-object", "--no-filters", "--stdin-paths"});
  return output_of(command, files).map([&](const std::string& output) {
    const auto ids = split(output, '\n');
    for (std::size_t at = 0; at < std::min(ids.size(), rewritten.size()); ++at) {
      if (ids[at] == committed.at(rewritten[at])) {
        discards.reverted.insert(rewritten[at]);
      }
    }
    return discards;
  });
}

}  // namespace troupe::layers
