#include "app/cli/decisions/ledger_file.hpp"

#include <cstdlib>

#include <sys/file.h>
#include <sys/stat.h>

#include "app/cli/output.hpp"
#include "config/document/node.hpp"
#include "config/document/text.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/sandbox/layout.hpp"
#include "drivers/workspace/contents.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

struct LedgerFile {
  fs::path path;  // The path has no symbolic link in it.
  std::string bytes;
  std::optional<struct stat> facts;  // This is empty if the file does not exist.
};

Result<fs::path> real_folder(const fs::path& folder) {
  std::error_code error;
  auto real = fs::canonical(folder, error);
  if (error || !fs::is_directory(real, error)) {
    return fail(Fault::invalid,
                '"' + folder.string() + "\" is no folder; put a text of several words in quotes");
  }
  return real;
}

Result<LedgerFile> load(const fs::path& folder) {
  const auto name = folder / "DECISIONS.md";
  if (!reading::is_present(name)) {
    return LedgerFile{.path = name};
  }
  std::error_code dangling;
  LedgerFile file{.path = fs::canonical(name, dangling)};
  if (dangling || !is_within(file.path, folder)) {
    return fail(Fault::invalid,
                name.string() + " links to no file in the workspace; keep the ledger inside");
  }
  const auto fd = open_regular_file(file.path);
  if (!fd || ::fstat(fd.get(), &file.facts.emplace()) != 0) {
    return system_failure("read " + name.string() + " as a file");
  }
  file.bytes = read_up_to(fd.get(), reading::max_document_bytes + 1);
  if (file.bytes.size() <= reading::max_document_bytes &&
      std::ssize(file.bytes) < file.facts->st_size) {
    return system_failure("read all of " + name.string());
  }
  return file;
}

mode_t usual_mode() {
  const auto mask = ::umask(0);
  ::umask(mask);
  return 0666 & ~mask;
}

Result<Done> replace(const LedgerFile& file, std::string_view bytes) {
  if (file.facts && ::access(file.path.c_str(), W_OK) != 0) {
    return system_failure("write " + file.path.string());
  }
  auto draft = file.path.string() + ".XXXXXX";
  const Fd fd(::mkstemp(draft.data()));
  if (!fd) {
    return system_failure("write in " + file.path.parent_path().string());
  }
  if (file.facts) {  // Only root may give a file away, and only root needs to.
    std::ignore = ::fchown(fd.get(), file.facts->st_uid, file.facts->st_gid);
  }
  if (::fchmod(fd.get(), file.facts ? file.facts->st_mode & 0777 : usual_mode()) != 0 ||
      !write_all(fd.get(), bytes) || ::fsync(fd.get()) != 0 ||
      ::rename(draft.c_str(), file.path.c_str()) != 0) {
    auto failure = system_failure("write " + file.path.string());
    ::unlink(draft.c_str());
    return failure;
  }
  return layers::sync_path(file.path.parent_path());
}

}  // namespace

Result<std::vector<Decision>> read_ledger(const fs::path& folder) {
  return real_folder(folder).and_then(load).and_then(
      [](const LedgerFile& file) { return as_result(parse_decisions(file.bytes, file.path)); });
}

Result<std::vector<Decision>> add_to_ledger(const fs::path& folder, const Decision& decision) {
  const auto real = real_folder(folder);
  // The folder is locked, since a lock on the file would not survive its replacement.
  const auto lock = real.and_then(open_folder);
  if (!lock || ::flock(lock->get(), LOCK_EX) != 0) {
    return lock ? system_failure("lock " + folder.string()) : failure_of(lock);
  }
  return load(*real)
      .and_then([&](const LedgerFile& file) {
        return as_result(append_decision(file.bytes, file.path, decision))
            .and_then([&](const std::string& bytes) { return replace(file, bytes); });
      })
      .and_then([&](Done) { return read_ledger(*real); });
}

}  // namespace troupe::cli
