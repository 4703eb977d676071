// The diff program sees only numbered files in the layer, so no name, attribute or config of the
// job's reaches it. This file writes the headers.

#include "drivers/workspace/diff.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <sys/stat.h>

#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/place.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace layers {
namespace {

// Returns an empty string for an entry that a diff cannot show.
std::string git_mode(const Version& version) {
  if (version.kind == Kind::file) {
    return (version.mode & S_IXUSR) != 0 ? "100755" : "100644";
  }
  return version.kind == Kind::link ? "120000" : "";
}

std::string mode_lines(const std::string& from, const std::string& to) {
  if (from.empty() || to.empty()) {
    return fmt::format("{} file mode {}\n", from.empty() ? "new" : "deleted", from + to);
  }
  return from == to ? "" : fmt::format("old mode {}\nnew mode {}\n", from, to);
}

Result<std::string> compare(const std::optional<fs::path>& git, const fs::path& from,
                            const fs::path& to) {
  if (!git) {
    return capture({{"/usr/bin/env", "diff", "-u", from, to}, {"LC_ALL=C"}, "/"},
                   std::chrono::minutes(5), "", 1UL << 30)
        .and_then([](Captured ran) -> Result<std::string> {
          return ran.exit_code > 1 ? fail(Fault::conflict, "diff failed: " + ran.errors)
                                   : Result<std::string>(std::move(ran.output));
        });
  }
  auto differ = plain_git(*git);
  auto ran = differ.attempt({"diff", "--no-index", "--binary", from, to});
  if (ran.exit_code > 1) {
    differ.fail_with(ran);
  }
  return differ.result(std::move(ran.output));
}

// Puts the real names on the diff program's output. Returns an empty string if the contents are the
// same.
std::string body_of(const std::string& output, const std::string& from, const std::string& to) {
  if (const auto hunks = output.find("\n@@ "); hunks != std::string::npos) {
    return fmt::format("--- {}\n+++ {}{}", from, to, output.substr(hunks));
  }
  if (const auto data = output.find("\nGIT binary patch\n"); data != std::string::npos) {
    const auto ids = output.find("\nindex ") + 7;
    return "index " + output.substr(ids, output.find_first_of(" \n", ids) - ids) +
           output.substr(data);
  }
  return output.starts_with("Binary") ? fmt::format("Binary files {} and {} differ\n", from, to)
                                      : "";
}

Result<std::string> patch(const Findings& findings, const std::string& path, const Side& from,
                          const Side& to) {
  const auto from_mode = git_mode(from.version);
  const auto to_mode = git_mode(to.version);
  if (from_mode.empty() && to_mode.empty()) {
    return "";
  }
  const fs::path nothing = "/dev/null";
  const auto a = quoted_path("a/" + path);
  const auto b = quoted_path("b/" + path);
  return compare(findings.request.git, from_mode.empty() ? nothing : from.contents,
                 to_mode.empty() ? nothing : to.contents)
      .map([&](const std::string& output) {
        const auto text = mode_lines(from_mode, to_mode) +
                          body_of(output, from_mode.empty() ? nothing.string() : a,
                                  to_mode.empty() ? nothing.string() : b);
        return text.empty() ? fmt::format("# {}: mode {:o} becomes {:o}\n", quoted_path(path),
                                          from.version.mode, to.version.mode)
                            : fmt::format("diff --git {} {}\n{}", a, b, text);
      });
}

std::string as_comments(std::string_view text) {
  std::string comments;
  for (const auto& line : split(text, '\n')) {
    comments += "#> " + line + '\n';
  }
  return comments;
}

Result<std::string> describe(const LayerFolder& layer, const Findings& findings,
                             const std::string& path, const Change& change) {
  const Side before{change.before, layer.before(change)};
  const Side after{change.after, layer.after(change)};
  if (std::max(change.before.size, change.after.size) > max_shown) {
    return fmt::format("# {}: too large to show\n", quoted_path(path));
  }
  if (!git_mode(change.before).empty() && stat_entry(before.contents).kind == Kind::absent) {
    return patch(findings, path, {},
                 stat_entry(after.contents).kind == Kind::absent ? Side{} : after)
        .map([&](const std::string& made) {
          return fmt::format(
              "# {}: changed in the folder too, and its earlier contents are not known\n{}",
              quoted_path(path), as_comments(made));
        });
  }
  if (!git_mode(change.after).empty() && stat_entry(after.contents).kind == Kind::absent) {
    return fmt::format("# {}: cannot be read\n", quoted_path(path));
  }
  if (change.before.kind == change.after.kind) {
    return patch(findings, path, before, after);
  }
  return patch(findings, path, before, {}).and_then([&](const std::string& removal) {
    return patch(findings, path, {}, after).map([&](const auto& made) { return removal + made; });
  });
}

Result<Done> write_part(const LayerFolder& layer, const Findings& findings, bool withheld, int fd) {
  std::string heading = withheld ? "# Withheld: Troupe does not apply the changes below\n" : "";
  for (const auto& [path, change] : findings.changes) {
    if (change.withheld != withheld) {
      continue;
    }
    const auto text = describe(layer, findings, path, change);
    if (!text) {
      return failure_of(text);
    }
    if (!write_all(fd, std::exchange(heading, "") + *text)) {
      return system_failure("write the diff");
    }
  }
  return Done{};
}

// These commits are written as comments, since they need not apply to the files above.
Result<Done> write_side_commits(const LayerFolder& layer, const Findings& findings, int fd) {
  if (findings.other_branches.empty() &&
      (findings.commit.empty() || findings.commit == findings.git.head)) {
    return Done{};
  }
  const auto text = as_comments(read_regular_file(layer.side_commits(), SIZE_MAX).value_or(""));
  const auto* const heading =
      "# The job also made these commits, on other branches or in its stash\n";
  return text.empty() || write_all(fd, heading + text) ? Result<Done>()
                                                       : system_failure("write the diff");
}

}  // namespace

std::string quoted_path(const std::string& path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = byte >= ' ' && byte < 0x7f && c != '"' && c != '\\';
    text += plain ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return text == path && path.find(' ') == std::string::npos ? text : '"' + text + '"';
}

Result<Done> write_changes(const LayerFolder& layer, const Findings& findings, int fd) {
  return write_part(layer, findings, false, fd)
      .and_then([&](Done) { return write_part(layer, findings, true, fd); })
      .and_then([&](Done) { return write_side_commits(layer, findings, fd); });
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
