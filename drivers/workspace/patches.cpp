#include "drivers/workspace/patches.hpp"

#include <algorithm>
#include <cerrno>
#include <deque>

#include <fmt/format.h>
#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/compare.hpp"
#include "drivers/workspace/diff.hpp"

namespace troupe::layers {
namespace {

constexpr std::size_t max_batch_files = 500;
constexpr std::size_t max_batch_bytes = 16UL << 20;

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

std::string with_headers(const std::string& path, const Version& from, const Version& to,
                         const std::string& output) {
  const auto from_mode = git_mode(from);
  const auto to_mode = git_mode(to);
  const auto a = quoted_path("a/" + path);
  const auto b = quoted_path("b/" + path);
  const auto text =
      mode_lines(from_mode, to_mode) +
      body_of(output, from_mode.empty() ? "/dev/null" : a, to_mode.empty() ? "/dev/null" : b);
  return text.empty()
             ? fmt::format("# {}: mode {:o} becomes {:o}\n", quoted_path(path), from.mode, to.mode)
             : fmt::format("diff --git {} {}\n{}", a, b, text);
}

// A PatchBatch collects what has to be compared for some changes, so that one program does it all.
class PatchBatch {
 public:
  [[nodiscard]] bool is_full() const {
    return patches_.size() >= max_batch_files || bytes_ >= max_batch_bytes;
  }

  void add(const std::string& path, const Change& change, Contents read) {
    const auto& [before, after, refusal] = contents_.emplace_back(std::move(read));
    bytes_ += (before ? before->size() : 0) + (after ? after->size() : 0);
    patches_.emplace_back();
    if (!refusal.empty()) {
      patches_.back() = "# " + refusal + '\n';
    } else if (is_too_large_to_show(change)) {
      remark(path, "too large to show");
    } else if (has_contents(change.before) && !before) {
      remark(path, "changed in the folder too, and its earlier contents are not known");
      compare({path, {}, after ? change.after : Version{}, true});
    } else if (has_contents(change.after) && !after) {
      remark(path, "cannot be read");
    } else if (change.before.kind == change.after.kind) {
      compare({path, change.before, change.after});
    } else {
      compare({path, change.before, {}});
      compare({path, {}, change.after});
    }
  }

  Result<std::vector<std::string>> finish(const std::optional<fs::path>& git, Duration timeout) && {
    return compare_pairs(git, pairs_, timeout).map([&](const std::vector<std::string>& outputs) {
      for (std::size_t at = 0; at < parts_.size(); ++at) {
        const auto& part = parts_[at];
        const auto text = with_headers(part.path, part.from, part.to, outputs[at]);
        patches_[part.patch] += part.is_quoted ? as_comments(text) : text;
      }
      return std::move(patches_);
    });
  }

 private:
  // A patch has two parts if a file takes the place of a link, or the other way round.
  struct Part {
    std::string path;
    Version from;
    Version to;
    bool is_quoted = false;
    std::size_t patch = 0;
  };

  void remark(const std::string& path, std::string_view words) {
    patches_.back() = fmt::format("# {}: {}\n", quoted_path(path), words);
  }

  void compare(Part part) {
    const auto text_if = [](const Version& side, const std::optional<std::string>& bytes) {
      return has_contents(side) && bytes ? std::optional<std::string_view>(*bytes) : std::nullopt;
    };
    if (has_contents(part.from) || has_contents(part.to)) {
      pairs_.push_back(
          {text_if(part.from, contents_.back().before), text_if(part.to, contents_.back().after)});
      part.patch = patches_.size() - 1;
      parts_.push_back(std::move(part));
    }
  }

  std::deque<Contents> contents_;  // The pairs point into these, which a deque never moves.
  std::size_t bytes_ = 0;
  std::vector<TextPair> pairs_;
  std::vector<Part> parts_;
  std::vector<std::string> patches_;
};

Result<std::optional<std::string>> archived_side(const Version& version, const fs::path& file) {
  if (!has_contents(version)) {
    return std::nullopt;
  }
  auto bytes = read_regular_file(file, SIZE_MAX);
  if (!bytes && errno != ENOENT) {
    return system_failure("read " + file.string());
  }
  return bytes;
}

}  // namespace

Result<Contents> archived_contents(const LayerFolder& layer, const Change& change) {
  if (is_too_large_to_show(change)) {
    return Contents{};
  }
  return archived_side(change.before, layer.before(change)).and_then([&](auto before) {
    return archived_side(change.after, layer.after(change)).map([&](auto after) {
      return Contents{std::move(before), std::move(after)};
    });
  });
}

Result<std::vector<std::string>> next_patches(const std::optional<fs::path>& git,
                                              std::span<const ChangeEntry* const> changes,
                                              const ReadContents& read, Duration timeout) {
  PatchBatch batch;
  for (; !changes.empty() && !batch.is_full(); changes = changes.subspan(1)) {
    const auto& [path, change] = *changes.front();
    auto contents = read(*changes.front());
    if (!contents) {
      return failure_of(contents);
    }
    batch.add(path, change, std::move(*contents));
  }
  return std::move(batch).finish(git, timeout);
}

std::string as_comments(std::string_view text) {
  std::string comments;
  for (const auto& line : split(text, '\n')) {
    comments += "#> " + line + '\n';
  }
  return comments;
}

}  // namespace troupe::layers
