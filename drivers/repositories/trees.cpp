#include "drivers/repositories/trees.hpp"

#include <climits>
#include <cstdlib>

#include <fmt/format.h>

#include "drivers/git/raw_diff.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/diff.hpp"

namespace troupe::repositories {
namespace {

using layers::split;
using LinkTexts = std::map<std::string, std::string>;

constexpr std::size_t batch_size = 32UL << 20;

// Returns the size in a header "ID TYPE SIZE".
std::size_t size_in(const std::string& header) {
  return std::strtoull(&header[header.rfind(' ') + 1], nullptr, 10);
}

void read_batch(Git& git, const std::string& ids, const BlobReader& read) {
  const auto output = ids.empty() ? "" : git.run({"cat-file", "--batch"}, {.input = ids});
  for (std::string_view rest = output; !rest.empty();) {
    const std::string header(rest.substr(0, rest.find('\n')));
    const auto bytes = rest.substr(header.size() + 1, size_in(header));
    read(header.substr(0, header.find(' ')), bytes);
    rest.remove_prefix(std::min(rest.size(), header.size() + bytes.size() + 2));
  }
}

Tree list_entries(Git& git, const std::string& tree_or_commit,
                  bool (*is_wanted)(std::string_view, std::string_view)) {
  Tree tree;
  const auto output = git.run({"ls-tree", "-r", "-z", tree_or_commit});
  for (std::string_view rest = output; !rest.empty();) {
    const auto line = rest.substr(0, rest.find('\0'));  // Each line is "MODE TYPE ID\tPATH".
    const auto tab = line.find('\t');
    const auto mode = line.substr(0, line.find(' '));
    if (const auto path = line.substr(tab + 1); is_wanted(path, mode)) {
      const auto id = line.rfind(' ', tab) + 1;
      tree.emplace_hint(tree.end(), path,
                        Entry{std::string(mode), std::string(line.substr(id, tab - id))});
    }
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return tree;
}

LinkTexts read_links(Git& git, const Tree& tree) {
  Ids ids;
  for (const auto& [path, entry] : tree) {
    if (entry.is_link()) {
      ids.insert(entry.id);
    }
  }
  std::map<std::string, std::string> texts;
  read_blobs(git, ids, PATH_MAX, [&](const std::string& id, std::string_view bytes) {
    texts[id] = bytes.substr(0, bytes.find('\0'));
  });
  LinkTexts links;
  for (const auto& [path, entry] : tree) {
    if (entry.is_link()) {
      links[path] = texts[entry.id];
    }
  }
  return links;
}

// Resolves a link as the kernel would. Returns nothing for one that counts as `unresolved`.
std::optional<LinkTargets> follow(const std::string& start, const LinkTexts& links) {
  LinkTargets way;
  std::string at;
  int hops_left = 40;
  for (auto ahead = split(start, '/'); !ahead.empty();) {
    const auto name = ahead.front();
    ahead.erase(ahead.begin());
    const auto link = links.find(layers::child_of(at, name));
    if ((name == ".." && at.empty()) || layers::is_git_name(name)) {
      return std::nullopt;
    }
    if (name == "..") {
      at = layers::parent_of(at);
    } else if (link != links.end()) {
      if (--hops_left < 0 || link->second.empty() || link->second.starts_with('/')) {
        return std::nullopt;
      }
      way.targets.insert(link->first);
      const auto onward = split(link->second, '/');
      ahead.insert(ahead.begin(), onward.begin(), onward.end());
    } else if (!name.empty() && name != ".") {
      at = layers::child_of(at, name);
      way.passed.insert(at);
    }
  }
  way.targets.insert(at);
  return at.empty() ? std::nullopt : std::optional(std::move(way));
}

}  // namespace

Entry entry_at(const Tree& tree, const std::string& path) {
  const auto found = tree.find(path);
  return found == tree.end() ? Entry{} : found->second;
}

Tree list_tree(Git& git, const std::string& tree_or_commit) {
  return list_entries(git, tree_or_commit, [](auto, auto) { return true; });
}

bool is_in_outline(std::string_view path, std::string_view mode) {
  return !mode.starts_with("100") || path.ends_with(".md") || path.ends_with(".gitattributes") ||
         path == ".gitmodules";
}

Tree list_outline(Git& git, const std::string& tree_or_commit) {
  return list_entries(git, tree_or_commit, is_in_outline);
}

// Each reply is a line, but the reply for a missing file repeats its name, which may have line
// breaks.
Tree find_files(Git& git, const std::string& tree_or_commit, const Paths& paths) {
  GitCall call;
  for (const auto& path : paths) {
    call.input += tree_or_commit + ':' + path + '\0';
  }
  const auto output =
      paths.empty()
          ? ""
          : git.run({"cat-file", "-z", "--batch-check=%(objecttype) %(objectname)"}, call);
  std::string_view rest = output;
  Tree found;
  for (const auto& path : git.ok() ? paths : Paths{}) {
    const auto name_size =
        rest.starts_with(tree_or_commit) ? tree_or_commit.size() + path.size() : 0;
    const auto line = rest.substr(0, rest.find('\n', name_size));
    if (line.starts_with("blob ")) {
      found[path] = {"100644", std::string(line.substr(line.find(' ') + 1))};
    }
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return found;
}

Edits edits_between(Git& git, const std::string& before, const std::string& after) {
  // Without a mode, the id is all zeros, which git wants for a deletion.
  const auto entry = [](const std::string& mode, const std::string& id) {
    return Entry{mode == "000000" ? "" : mode, id};
  };
  Edits edits;
  const auto raw =
      before == after
          ? Words{}
          : split(git.run({"diff-tree", "-r", "-z", "--ignore-submodules=none", before, after}),
                  '\0');
  for (const auto& edit : parse_raw_diff(raw)) {
    edits[edit.path] = {entry(edit.old_mode, edit.old_id), entry(edit.new_mode, edit.new_id)};
  }
  return edits;
}

// Unlike an index, fast-import reads only the folders that change.
std::string edited_tree(Git& git, const std::string& tree_or_commit, const Tree& entries) {
  auto tree = git.line({"rev-parse", tree_or_commit + "^{tree}"});
  if (entries.empty()) {
    return tree;
  }
  std::string deletions;
  std::string others;
  for (const auto& [path, entry] : entries) {
    if (entry.exists()) {
      others += fmt::format("M {} {} {}\n", entry.mode, entry.id, layers::quoted_path(path));
    } else {
      deletions += fmt::format("D {}\n", layers::quoted_path(path));
    }
  }
  const auto stream = fmt::format(
      "commit refs/edited\ncommitter <> 0 +0000\ndata 0\nM 040000 {} \"\"\n{}{}ls \"\"\n", tree,
      deletions, others);
  // The reply is "040000 tree ID\t".
  const auto listed = git.line({"fast-import", "--quiet", "--force"}, {.input = stream});
  return listed.substr(listed.rfind(' ') + 1, tree.size());
}

Merged merge_commits(Git& git, const std::string& ours, const std::string& theirs) {
  const auto ran = git.attempt({"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages",
                                "--allow-unrelated-histories", ours, theirs});
  const auto fields = split(ran.output, '\0');
  if (ran.exit_code > 1 || fields.empty()) {
    git.fail_with(ran);
    return {};
  }
  return {fields.front(), {fields.begin() + 1, fields.end()}};
}

std::string taking_side(Git& git, const Merged& merged, const std::string& side) {
  Tree entries;
  for (const auto& [path, edit] :
       merged.conflicts.empty() ? Edits{} : edits_between(git, merged.tree, side)) {
    if (merged.conflicts.contains(path)) {
      entries[path] = edit.after;
    }
  }
  return edited_tree(git, merged.tree, entries);
}

void read_blobs(Git& git, const Ids& ids, std::size_t max_size, const BlobReader& read) {
  if (ids.empty()) {
    return;
  }
  const auto headers =
      git.run({"cat-file", "--batch-check"}, {.input = fmt::format("{}\n", fmt::join(ids, "\n"))});
  std::string batch;
  std::size_t bytes = 0;
  for (const auto& header : split(headers, '\n')) {
    if (header.find(" blob ") == std::string::npos || size_in(header) > max_size) {
      continue;
    }
    batch += header.substr(0, header.find(' ')) + '\n';
    bytes += header.size() + size_in(header);
    if (bytes > batch_size) {
      read_batch(git, std::exchange(batch, ""), read);
      bytes = 0;
    }
  }
  read_batch(git, batch, read);
}

LinkTargets follow_links(Git& git, const Tree& tree,
                         const std::function<bool(const std::string&)>& is_wanted) {
  const auto links = read_links(git, tree);
  LinkTargets reach;
  const auto follow_if_due = [&](const auto& link) {
    if (!is_wanted(link.first) && !layers::covers(reach.targets, link.first)) {
      return false;
    }
    if (auto way = follow(link.first, links)) {
      reach.targets.merge(way->targets);
      reach.passed.merge(way->passed);
    } else {
      reach.unresolved.insert(link.first);
    }
    return true;
  };
  for (auto waiting = links; std::erase_if(waiting, follow_if_due) > 0;) {
  }
  return reach;
}

Paths protected_link_targets(Git& git, const Tree& tree) {
  return follow_links(git, tree,
                      [](const std::string& path) { return layers::is_protected(path, {}); })
      .targets;
}

}  // namespace troupe::repositories
