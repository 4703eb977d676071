// The record is CBOR, since a path need not be text.

#include "drivers/repositories/checkout_record.hpp"

#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::repositories {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CheckoutRecord, commit, default_commit, base_commit,
                                                branch, time, known, pinned, rewritten, guarded,
                                                submodules, uses_lfs, pointers, attributes)

namespace {

constexpr std::size_t max_record = 256UL << 20;

fs::path record_file(const fs::path& checkout) { return checkout / ".git/troupe-note"; }

// Storage format 1 has fields that each end with a NUL.
std::optional<CheckoutRecord> read_format_1(const Words& fields) {
  if (fields.size() < 4) {
    return std::nullopt;
  }
  CheckoutRecord record{.commit = fields[0],
                        .default_commit = fields[1],
                        .base_commit = fields[1],
                        .branch = fields[2],
                        .time = fields[3],
                        .is_format_1 = true};
  for (std::size_t at = 4; at + 1 < fields.size(); at += 2) {
    record.pinned[fields[at]] = fields[at + 1];
  }
  return record;
}

}  // namespace

Result<Done> store_checkout_record(const fs::path& checkout, const CheckoutRecord& record) {
  std::string bytes;
  Json::to_cbor(Json(record), bytes);
  return write_file(record_file(checkout), bytes);
}

std::optional<CheckoutRecord> load_checkout_record(const fs::path& checkout) {
  const auto bytes = read_regular_file(record_file(checkout), max_record).value_or("");
  if (is_object_id(bytes.substr(0, bytes.find('\0')))) {
    return read_format_1(layers::split(bytes, '\0'));
  }
  const auto json = Json::from_cbor(bytes, true, false);
  return json.is_object() ? std::optional(json.get<CheckoutRecord>()) : std::nullopt;
}

GitPlace own_place(const fs::path& checkout) {
  return {.git_dir = checkout / ".git/troupe-scratch", .objects = checkout / ".git/objects"};
}

Reopened reopen(const fs::path& program, const fs::path& checkout) {
  auto git = hosted_git(program);
  if (std::error_code unknown; !fs::exists(record_file(checkout), unknown) && !unknown) {
    git.fail({GitError::Kind::absent, "the checkout " + checkout.string() + " is gone"});
  }
  git.lock(checkout / ".git");
  auto record = load_checkout_record(checkout).value_or(CheckoutRecord{});
  if (record.commit.empty()) {
    git.fail({.message = "cannot read " + record_file(checkout).string()});
  }
  const auto place = own_place(checkout);
  git.then([&] { return remove_tree(place.git_dir); });
  git.then([&] { return make_folder(place.git_dir); });
  enter(git, {place.git_dir});
  init(git, record.commit);
  enter(git, place);
  git.set_config("lfs.storage", lfs_store(checkout / ".git").parent_path());
  return {std::move(git), std::move(record)};
}

}  // namespace troupe::repositories
