#include "drivers/repositories/note.hpp"

#include "drivers/posix/files.hpp"

namespace troupe::repositories {
namespace {

constexpr std::size_t max_note = 256UL << 20;

fs::path note_file(const fs::path& checkout) { return checkout / ".git/troupe-note"; }

// Fields that each end with a NUL, since a path need not be text.
std::optional<Note> load_note(const fs::path& checkout) {
  const auto fields =
      layers::split(read_regular_file(note_file(checkout), max_note).value_or(""), '\0');
  if (fields.size() < 4) {
    return std::nullopt;
  }
  Note note{fields[0], fields[1], fields[2], fields[3]};
  for (std::size_t at = 4; at + 1 < fields.size(); at += 2) {
    note.pinned[fields[at]] = fields[at + 1];
  }
  return note;
}

}  // namespace

Result<Done> store_note(const fs::path& checkout, const Note& note) {
  auto bytes =
      note.commit + '\0' + note.default_commit + '\0' + note.branch + '\0' + note.time + '\0';
  for (const auto& [path, id] : note.pinned) {
    bytes += path + '\0' + id + '\0';
  }
  return write_file(note_file(checkout), bytes);
}

GitPlace own_place(const fs::path& checkout) {
  return {checkout / ".git/troupe-scratch", checkout, checkout / ".git/objects"};
}

Reopened reopen(const fs::path& program, const fs::path& checkout) {
  Git git(program);
  if (std::error_code unknown; !fs::exists(note_file(checkout), unknown) && !unknown) {
    git.fail({ForgeError::Kind::absent, "the checkout " + checkout.string() + " is gone"});
  }
  git.lock(checkout / ".git");
  auto note = load_note(checkout).value_or(Note{});
  if (note.commit.empty()) {
    git.fail({.message = "cannot read " + note_file(checkout).string()});
  }
  const auto place = own_place(checkout);
  git.then([&] { return remove_tree(place.git_dir); });
  git.then([&] { return make_folder(place.git_dir); });
  git.enter({place.git_dir});
  git.init(note.commit);
  git.then([&] { return limit_attributes(place.git_dir); });
  git.enter(place);
  return {std::move(git), std::move(note)};
}

}  // namespace troupe::repositories
