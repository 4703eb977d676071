#include "helpers/keeper/excess.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include <fcntl.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/records.hpp"
#include "messages/resources.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

// A file of this size is deleted by itself, so that the small files in its folder can stay.
constexpr std::int64_t large_file = 1 << 20;

// A piece is a file or a folder that can be deleted as a whole.
struct Piece {
  std::string path;
  std::int64_t bytes = 0;
  std::int64_t inodes = 0;
  std::pair<std::int64_t, std::uint32_t> changed_at;
  bool is_large_file = false;
};

class PieceFinder {
 public:
  explicit PieceFinder(const JobFiles& files) : files_(files) {}

  std::vector<Piece> find(const std::optional<fs::path>& original) && {
    const auto& attempt = files_.attempt;
    const layers::LayerFolder layer{attempt.layer()};
    Piece rewritten{.path = layer.root};
    for (const auto& copy : {layer.view(), layer.upper("")}) {
      add_entries(copy, original, rewritten);
    }
    for (const auto& folder : {layer.git(), attempt.scratch_workspace(), attempt.job()}) {
      add_entries(folder, std::nullopt, rewritten);
    }
    // A file that was there before would read as deleted by the job, so only the whole layer can
    // go.
    if (original && rewritten.bytes > 0) {
      pieces_.push_back(std::move(rewritten));
    }
    return std::move(pieces_);
  }

 private:
  // This returns whether the job has created everything in the folder.
  bool add_entries(const fs::path& folder, const std::optional<fs::path>& original,
                   Piece& rewritten) {
    bool all_created = true;
    for (const auto& name : names_in(folder).value_or(Names{})) {
      const auto before = original ? std::optional(*original / name) : std::nullopt;
      const bool existed = before && file_facts(AT_FDCWD, before->c_str());
      all_created = add(folder / name, existed ? before : std::nullopt, rewritten) && all_created;
    }
    return all_created;
  }

  // A file that was replaced is as young as a created one, so the original has to tell them apart.
  bool add(const fs::path& path, const std::optional<fs::path>& original, Piece& rewritten) {
    const auto file = file_facts(AT_FDCWD, path.c_str());
    if (!file) {
      return true;  // The path is too long, so the file can only go with a folder above it.
    }
    const bool is_folder = S_ISDIR(file->stx_mode);
    const auto first = std::ssize(pieces_);
    const bool all_created = !is_folder || add_entries(path, original, rewritten);
    const auto bytes = bytes_of_name(*file);
    if (original || !all_created || !files_.is_new(*file)) {
      rewritten.bytes += !is_folder && files_.is_written(*file) ? bytes : 0;
      return false;
    }
    Piece piece{path,
                bytes,
                1,
                {file->stx_ctime.tv_sec, file->stx_ctime.tv_nsec},
                !is_folder && bytes >= large_file};
    const auto small =
        std::partition(pieces_.begin() + first, pieces_.end(), std::mem_fn(&Piece::is_large_file));
    std::for_each(small, pieces_.end(), [&](const Piece& inner) {
      piece.bytes += inner.bytes;
      piece.inodes += inner.inodes;
    });
    pieces_.erase(small, pieces_.end());
    pieces_.push_back(std::move(piece));
    return true;
  }

  const JobFiles& files_;
  std::vector<Piece> pieces_;
};

// A folder is moved away first, since a half removed layer would read as deleted files.
bool delete_piece(const Piece& piece, const AttemptFolder& attempt) {
  const auto bin = attempt.temporary();
  const auto* path = piece.path.c_str();
  std::error_code ignored;  // The job may have made the folder above read-only.
  fs::permissions(fs::path(path).parent_path(), fs::perms::owner_all, fs::perm_options::add,
                  ignored);
  if (::unlink(path) == 0) {
    return true;
  }
  return remove_tree(::rename(path, bin.c_str()) == 0 ? bin : fs::path(path)).has_value();
}

// A large job also gives up enough for new runs to start. A small one only ends the shortage, since
// more would cost it all its work.
std::int64_t relief(const Room& room, std::int64_t used) {
  if (!room.is_short()) {
    return 0;
  }
  const auto ample = room.low_mark() + room.floor - room.free;
  return used >= 2 * ample ? ample : room.floor - room.free;
}

}  // namespace

Excess excess_of(const DiskUsage& usage, std::optional<std::int64_t> cap, const DiskRoom& room) {
  // Keeping a changed file may take a second inode, so a job keeps no more files than the floor.
  const auto spare_inodes = room.inodes.is_short() ? usage.inodes_by_state - room.inodes.floor : 0;
  return {.bytes = std::max(usage.bytes - cap.value_or(usage.bytes),
                            relief(room.bytes, usage.bytes_by_state)),
          .inodes = std::max(spare_inodes, relief(room.inodes, usage.inodes_by_state))};
}

std::string delete_excess(const JobFiles& files, const std::optional<fs::path>& original,
                          Excess excess) {
  constexpr int max_listed = 20;
  auto pieces = PieceFinder(files).find(original);
  std::string list;
  int count = 0;
  const auto free = [&](std::int64_t Piece::* measure, const std::int64_t& wanted) {
    std::int64_t available = 0;
    for (const auto& piece : pieces) {
      available += piece.*measure;
    }
    // Of equal pieces the latest goes first, since a job's edits tend to come before its output.
    std::ranges::sort(
        pieces, {}, [&](const Piece& piece) { return std::tie(piece.*measure, piece.changed_at); });
    for (const bool helps = available >= wanted; helps && wanted > 0 && !pieces.empty();
         pieces.pop_back()) {
      const auto& piece = pieces.back();
      const bool is_whole = delete_piece(piece, files.attempt);
      excess.bytes -= piece.bytes;
      excess.inodes -= piece.inodes;
      if (++count <= max_listed) {
        list += std::string("troupe: deleted ") + (is_whole ? "" : "part of ") + piece.path + " (" +
                format_size(piece.bytes) + ") to free the disk\n";
      }
    }
  };
  free(&Piece::bytes, excess.bytes);
  free(&Piece::inodes, excess.inodes);
  if (count > max_listed) {
    list += "troupe: deleted " + std::to_string(count - max_listed) + " more files or folders\n";
  }
  return list;
}

}  // namespace troupe
