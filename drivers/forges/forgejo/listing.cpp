#include "drivers/forges/forgejo/listing.hpp"

#include <optional>

#include <fmt/core.h>

#include "drivers/forges/owned_repositories.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::forgejo {
namespace {

constexpr std::string_view search_path = "/repos/search?limit=50&sort=id&order=asc";

// The search takes OWNER/NAME as two SQL patterns, so it also finds owners with longer names. On
// PostgreSQL it may miss an owner whose name has capitals, who is then looked up as a user.
ForgeResult<std::int64_t> owner_id(const Rest& rest, const std::string& owner) {
  const OwnedRepositories owned(owner);
  std::optional<std::int64_t> id;
  const auto searched = rest.each_page(
      fmt::format("{}&q={}", search_path, url_encoded(owner + "/%")), [&](const Field& page) {
        for (const auto& repository : page["data"].list()) {
          if (owned.owns(repository["full_name"].text())) {
            id = repository["owner"]["id"].number();
          }
        }
        return !id;
      });
  if (!searched) {
    return tl::make_unexpected(searched.error());
  }
  if (id) {
    return *id;
  }
  auto user = rest.get("/users/" + url_encoded(owner),
                       [](const Field& account) { return account["id"].number(); });
  if (!user && user.error().kind == ForgeError::Kind::denied) {
    return forge_error(ForgeError::Kind::absent,
                       fmt::format("the token finds no repository of {}; check the name and the "
                                   "account's access, or give the token the scope read:user",
                                   owner));
  }
  return user;
}

}  // namespace

ForgeResult<std::vector<RepositoryRef>> list_repositories(const Rest& rest,
                                                          const std::string& owner) {
  if (!reading::is_word(owner, "-_.")) {  // The search would take other characters for patterns.
    return forge_error(ForgeError::Kind::absent, "no user or organisation can be named " + owner);
  }
  OwnedRepositories owned(owner);
  const auto collect = [&](const Field& page) {
    for (const auto& repository : page["data"].list()) {
      if (!repository["fork"].flag() && !repository["mirror"].flag() &&
          !repository["archived"].flag() && !repository["empty"].flag()) {
        owned.add({repository["full_name"].text()});
      }
    }
    return true;
  };
  return owner_id(rest, owner)
      .and_then([&](std::int64_t id) {
        return rest.each_page(fmt::format("{}&exclusive=true&uid={}", search_path, id), collect);
      })
      .map([&] { return owned.sorted(); });
}

}  // namespace troupe::forges::forgejo
