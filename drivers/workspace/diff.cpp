#include "drivers/workspace/diff.hpp"

#include <fmt/format.h>

#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/patches.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace layers {

std::string quoted_path(const std::string& path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = byte >= ' ' && byte < 0x7f && c != '"' && c != '\\';
    text += plain ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return text == path && path.find(' ') == std::string::npos ? text : '"' + text + '"';
}

std::vector<const ChangeEntry*> in_diff_order(const ChangeSet& changes) {
  std::vector<const ChangeEntry*> entries;
  for (const bool withheld : {false, true}) {
    for (const auto& entry : changes) {
      if (entry.second.withheld == withheld) {
        entries.push_back(&entry);
      }
    }
  }
  return entries;
}

std::string side_commits_of(const LayerFolder& layer, const Findings& findings) {
  const bool has_none = findings.other_branches.empty() &&
                        (findings.commit.empty() || findings.commit == findings.git.head);
  return has_none ? "" : read_regular_file(layer.side_commits(), SIZE_MAX).value_or("");
}

std::string side_commits_text(std::string_view commits) {
  return commits.empty()
             ? ""
             : "# The job also made these commits, on other branches or in its stash\n" +
                   as_comments(commits);
}

Result<Done> write_changes(const LayerFolder& layer, const Findings& findings, int fd) {
  const auto entries = in_diff_order(findings.changes);
  const auto read = [&](const ChangeEntry& entry) {
    return archived_contents(layer, entry.second);
  };
  bool after_withheld = false;
  for (std::size_t done = 0; done < entries.size();) {
    const auto patches = next_patches(findings.request.git, std::span(entries).subspan(done), read,
                                      std::chrono::minutes(30));
    if (!patches) {
      return failure_of(patches);
    }
    for (const auto& patch : *patches) {
      const bool withheld = entries[done++]->second.withheld;
      if (!write_all(fd,
                     heading_before(withheld, std::exchange(after_withheld, withheld)) + patch)) {
        return system_failure("write the diff");
      }
    }
  }
  return write_all(fd, side_commits_text(side_commits_of(layer, findings)))
             ? Result<Done>()
             : system_failure("write the diff");
}

}  // namespace layers

Result<Done> write_diff(const std::filesystem::path& layer, int fd) {
  using namespace layers;
  const LayerFolder folder{std::filesystem::absolute(layer)};
  const bool unsettled = stat_entry(folder.origin()).kind != Kind::absent;
  return load<Findings>(folder.findings()).and_then([&](const auto& findings) -> Result<Done> {
    if (!findings && unsettled) {
      return fail(Fault::conflict, "the run's changes are not known until it has ended");
    }
    return findings ? write_changes(folder, *findings, fd) : Done{};
  });
}

Result<Done> write_diff_so_far(const std::filesystem::path& layer, int fd) {
  using namespace layers;
  const LayerFolder folder{std::filesystem::absolute(layer)};
  return open_ended_layer(folder).and_then([&](const EndedLayer& ended) -> Result<Done> {
    if (!ended.findings) {  // An empty diff would pass any review.
      return fail(Fault::not_found, "the changes in " + layer.string() + " are gone");
    }
    return write_changes(folder, *ended.findings, fd);
  });
}

}  // namespace troupe
