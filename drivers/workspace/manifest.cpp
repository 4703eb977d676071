#include "drivers/workspace/manifest.hpp"

#include <cerrno>
#include <cstring>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/contents.hpp"

namespace troupe::layers {
namespace {

constexpr std::uint32_t format = 2;

// Numbers are in the machine's own byte order, since a layer never leaves its node.
struct Writer {
  std::string bytes;

  void operator()(const auto& number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void operator()(const std::string& text) {
    (*this)(static_cast<std::uint32_t>(text.size()));
    bytes += text;
  }
};

struct Reader {
  std::string_view rest;
  bool whole = true;

  std::string_view take(std::size_t size) {
    const auto taken = rest.substr(0, size);
    whole = whole && taken.size() == size;
    rest.remove_prefix(taken.size());
    return taken;
  }
  void operator()(auto& number) {
    const auto taken = take(sizeof number);
    std::memcpy(&number, taken.data(), taken.size());  // NOLINT(*-stringview-data-usage)
  }
  void operator()(std::string& text) {
    std::uint32_t size = 0;
    (*this)(size);
    text = take(size);
  }
};

void each(auto& visit, auto&... members) { (visit(members), ...); }

void visit_entry(auto& visit, auto& path, auto& entry) {
  for (auto* v : {&entry.version, &entry.copy}) {
    each(visit, v->kind, v->mode, v->uid, v->gid, v->size, v->mtime, v->ctime, v->inode);
  }
  each(visit, path, entry.tracked, entry.blob, entry.offset, entry.committed, entry.ignored,
       entry.scan);
}

}  // namespace

Result<Done> write_manifest(const fs::path& file, const std::string& conditions,
                            std::int64_t begun_at, const Entries& entries) {
  constexpr std::size_t usual_entry_size = 200;
  Writer out;
  out.bytes.reserve(entries.size() * usual_entry_size);
  const std::uint64_t count = entries.size();
  each(out, format, conditions, begun_at, count);
  for (const auto& [path, entry] : entries) {
    visit_entry(out, path, entry);
  }
  return write_whole(file, [&](int fd) { return write_all(fd, out.bytes); });
}

Result<std::optional<Manifest>> read_manifest(const fs::path& file) {
  const auto bytes = read_regular_file(file, SIZE_MAX);
  if (!bytes && errno == ENOENT) {
    return std::nullopt;
  }
  if (!bytes) {
    return system_failure("read " + file.string());
  }
  Reader in{*bytes};
  Manifest manifest;
  std::uint32_t found_format = 0;
  std::uint64_t count = 0;
  each(in, found_format, manifest.conditions, manifest.begun_at, count);
  for (; count > 0 && in.whole && found_format == format; --count) {
    std::string path;
    Original entry;
    visit_entry(in, path, entry);
    manifest.entries.emplace_hint(manifest.entries.end(), std::move(path), std::move(entry));
  }
  if (!in.whole || found_format != format) {
    return fail(Fault::internal, file.string() + " is damaged");
  }
  return manifest;
}

}  // namespace troupe::layers
