#include "drivers/forges/github/listing.hpp"

#include <set>

#include "drivers/forges/owned_repositories.hpp"

namespace troupe::forges::github {
namespace {

class Listing {
 public:
  explicit Listing(const std::string& owner) : owned_(owner) {}

  // `key` names the member that holds the list, if a page is not the list itself.
  ForgeResult<void> read(const Rest& rest, const std::string& path, std::string_view key = "") {
    return rest.each_page(path, [&](const Field& page) {
      for (const auto& repository : (key.empty() ? page : page[key]).list()) {
        add(repository);
      }
      return true;
    });
  }

  ForgeResult<std::vector<RepositoryRef>> finish(const HasBranches& has_branches) {
    for (const auto& name : of_size_zero_) {
      const auto has_code = has_branches({name});
      if (!has_code && has_code.error().kind != ForgeError::Kind::absent) {
        return tl::make_unexpected(has_code.error());
      }
      if (has_code.value_or(false)) {
        owned_.add({name});
      }
    }
    return owned_.sorted();
  }

 private:
  void add(const Field& repository) {
    const auto name = repository["full_name"].text();
    if (!owned_.owns(name) || repository["fork"].flag() || repository["mirror_url"] ||
        repository["archived"].flag() || repository["disabled"].flag()) {
      return;
    }
    if (repository["size"] && repository["size"].number() > 0) {
      owned_.add({name});
    } else {
      of_size_zero_.insert(name);
    }
  }

  OwnedRepositories owned_;
  std::set<std::string> of_size_zero_;
};

}  // namespace

// A user's own list holds only public repositories. The private ones are in the token's list.
ForgeResult<std::vector<RepositoryRef>> list_with_token(const Rest& rest, const std::string& owner,
                                                        const HasBranches& has_branches) {
  const auto name = url_encoded(owner);
  const std::string query = "/repos?per_page=100&sort=full_name";
  Listing listing(owner);
  return rest.get("/users/" + name, [](const Field& account) { return account["type"].text(); })
      .and_then([&](const std::string& type) {
        if (type == "Organization") {
          return listing.read(rest, "/orgs/" + name + query);
        }
        return listing.read(rest, "/users/" + name + query).and_then([&] {
          return listing.read(rest, "/user" + query + "&affiliation=owner,collaborator");
        });
      })
      .and_then([&] { return listing.finish(has_branches); });
}

ForgeResult<std::vector<RepositoryRef>> list_installation(const Rest& rest,
                                                          const std::string& owner,
                                                          const HasBranches& has_branches) {
  Listing listing(owner);
  return listing.read(rest, "/installation/repositories?per_page=100", "repositories")
      .and_then([&] { return listing.finish(has_branches); });
}

}  // namespace troupe::forges::github
