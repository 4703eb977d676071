#include "drivers/git/index.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include <boost/endian/conversion.hpp>
#include <sys/stat.h>

#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr std::size_t header_size = 12;
constexpr std::size_t stamp_size = 40;
constexpr unsigned extended_flag = 0x4000;
constexpr unsigned stage_mask = 0x3000;
constexpr unsigned skip_worktree_flag = 0x4000;

using Field = std::pair<std::size_t, std::uint32_t>;

// Each field is an offset in the entry, and the 32 bits that git keeps there.
std::array<Field, 8> fields_of(const FileStamp& file) {
  const auto low = [](auto value) { return static_cast<std::uint32_t>(value); };
  return {{{0, low(file.ctime / second)},
           {4, low(file.ctime % second)},
           {8, low(file.mtime / second)},
           {12, low(file.mtime % second)},
           {20, low(file.inode)},
           {28, file.uid},
           {32, file.gid},
           {36, low(file.size)}}};
}

const unsigned char* at(const std::string& bytes, std::size_t offset) {
  return reinterpret_cast<const unsigned char*>(&bytes[offset]);
}

// Version 4 stores a path as the number of bytes to drop from the previous path, and then a suffix.
std::size_t read_dropped(const std::string& bytes, std::size_t& offset) {
  std::size_t dropped = 0;
  while (offset < bytes.size() && (*at(bytes, offset) & 0x80U) != 0) {
    dropped = (dropped + (*at(bytes, offset++) & 0x7fU) + 1) << 7U;
  }
  return offset < bytes.size() ? dropped + *at(bytes, offset++) : SIZE_MAX;
}

}  // namespace

Result<GitIndex> GitIndex::read(const std::filesystem::path& file, Digest::Algorithm algorithm) {
  GitIndex index;
  index.algorithm_ = algorithm;
  const Fd fd = open_regular_file(file);
  if (!fd && errno == ENOENT) {
    return index;
  }
  struct stat facts{};
  if (fd && ::fstat(fd.get(), &facts) == 0) {
    index.bytes_ = read_up_to(fd.get(), SIZE_MAX);
  }
  if (!fd || errno != 0) {
    return system_failure("read " + file.string());
  }
  index.written_at_ = facts.st_mtim.tv_sec * second + facts.st_mtim.tv_nsec;
  if (!index.parse()) {
    return fail(Fault::conflict, "git's index " + file.string() + " is damaged");
  }
  return index;
}

bool GitIndex::parse() {
  using boost::endian::load_big_u16;
  using boost::endian::load_big_u32;
  if (bytes_.size() < header_size + id_size() || !bytes_.starts_with("DIRC")) {
    return false;
  }
  const auto version = load_big_u32(at(bytes_, 4));
  auto offset = header_size;
  std::string path;
  for (auto left = load_big_u32(at(bytes_, 8)); left > 0; --left) {
    Entry entry{.offset = offset};
    offset += stamp_size + id_size() + 2;
    if (offset + id_size() > bytes_.size()) {
      return false;
    }
    const unsigned flags = load_big_u16(at(bytes_, offset - 2));
    entry.merged = (flags & stage_mask) == 0;
    if ((flags & extended_flag) != 0) {
      entry.skipped = (load_big_u16(at(bytes_, offset)) & skip_worktree_flag) != 0;
      offset += 2;
    }
    const auto dropped = version == 4 ? read_dropped(bytes_, offset) : path.size();
    const auto end = bytes_.find('\0', offset);
    if (dropped > path.size() || end == std::string::npos) {
      return false;
    }
    path.resize(path.size() - dropped);
    entry.path = path.append(bytes_, offset, end - offset);
    offset = version == 4 ? end + 1 : entry.offset + (end - entry.offset + 8) / 8 * 8;
    entries_.push_back(std::move(entry));
  }
  return version >= 2 && version <= 4;
}

std::size_t GitIndex::id_size() const { return algorithm_ == Digest::Algorithm::sha1 ? 20 : 32; }

std::string GitIndex::blob(const Entry& entry) const {
  return to_hex(std::string_view(bytes_).substr(entry.offset + stamp_size, id_size()));
}

// A file that is as new as the index may have changed again within the same tick of the clock.
bool GitIndex::matches_stamp(const Entry& entry, const FileStamp& file) const {
  return entry.merged && file.mtime < written_at_ &&
         std::ranges::all_of(
             fields_of(file),
             [&](const Field& field) {
               return boost::endian::load_big_u32(at(bytes_, entry.offset + field.first)) ==
                      field.second;
             });
}

void GitIndex::set_stamp(const Entry& entry, const FileStamp& file) {
  for (const auto& [offset, value] : fields_of(file)) {
    boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(&bytes_[entry.offset + offset]),
                                 value);
  }
}

Result<Done> GitIndex::write(const std::filesystem::path& file) {
  if (bytes_.empty()) {
    return Done{};
  }
  bytes_.resize(bytes_.size() - id_size());
  bytes_ += Digest(algorithm_).add(bytes_).bytes();
  return write_file(file, bytes_);
}

}  // namespace troupe
