#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "messages/failure.hpp"
#include "messages/names.hpp"

// These functions show a layer's changes file by file, also while its job is at work. They block.
namespace troupe {

enum class FileStatus : std::uint8_t { added, modified, deleted };

constexpr auto names(FileStatus /*tag*/) {
  using enum FileStatus;
  return name_table<FileStatus>({{added, "added"}, {modified, "modified"}, {deleted, "deleted"}});
}

struct ChangedFile {
  std::string path;
  FileStatus status = FileStatus::modified;
  std::optional<std::string> moved_from;
  bool withheld = false;
  std::string cursor;  // Cursors sort as their files do, whichever files come and go meanwhile.
};

struct FileList {
  bool final = false;              // This is false while the run is at work.
  std::vector<ChangedFile> files;  // Withheld files come last.
};

struct FilePatch : ChangedFile {
  std::string patch;
};

struct DiffPage {
  bool final = false;
  std::size_t total = 0;
  std::vector<FilePatch> files;
  std::optional<std::string> next;  // More files follow the one that has this cursor.
  std::string other_commits;        // Only the last page has these comments.
};

constexpr std::size_t max_diff_page_files = 500;

struct DiffRange {
  std::string after;  // The page starts behind this cursor, whose file need not exist any more.
  std::size_t limit = 50;  // Large patches make a page shorter.
};

// Only an admin sees the patches that hold secrets, and only once their job has ended.
enum class Audience : std::uint8_t { team, admin };

struct DiffViewer {
  Audience audience = Audience::team;
  std::vector<std::string> secrets;  // These are looked for, besides those that the job was given.
};

// Both functions read the first of the layers that is there, and find no changes if none is.
Result<FileList> changed_files_in(const std::vector<std::filesystem::path>& layers,
                                  const DiffViewer& viewer);
Result<DiffPage> diff_page_in(const std::vector<std::filesystem::path>& layers,
                              const DiffViewer& viewer, const DiffRange& range);

// Returns a page's part of the whole diff. The heading of the withheld files is left out if the
// page before has ended with such a file.
std::string diff_text(const DiffPage& page, bool after_withheld = false);

}  // namespace troupe
