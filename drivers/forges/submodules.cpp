#include "drivers/forges/submodules.hpp"

#include "drivers/forges/git_url.hpp"
#include "drivers/forges/rest.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges {
namespace {

using Kind = ForgeError::Kind;
using Path = std::vector<std::string>;

ForgeResult<GitUrl> address_of(Api& api, const RepositoryRef& parent, const std::string& url) {
  auto address = GitUrl::parse(url);
  if (url.starts_with("./") || url.starts_with("../")) {
    const auto remote = api.remote(parent);
    if (!remote) {
      return failure_of(remote);
    }
    const auto base = GitUrl::parse(remote->url);
    address = base ? base->resolve(url) : std::nullopt;
  }
  if (!address) {
    return forge_error(Kind::refused,
                       "its URL is no relative, HTTP or SSH address of a repository");
  }
  return *address;
}

// Where one site lies below another, the more exact one counts.
ForgeResult<Path> path_on_forge(const GitUrl& address, const std::vector<std::string>& sites) {
  std::optional<Path> shortest;
  for (const auto& text : sites) {
    const auto site = GitUrl::parse(text);
    const auto path = site ? address.below(*site) : std::nullopt;
    if (path && (!shortest || path->size() < shortest->size())) {
      shortest = path;
    }
  }
  if (!shortest) {
    return forge_error(Kind::refused, "it is not on the same forge as this repository");
  }
  if (auto& name = shortest->back(); name.ends_with(".git")) {
    name.resize(name.size() - 4);
  }
  return *shortest;
}

std::string owner_of(const RepositoryRef& repository) {
  return reading::lower_case(repository.full_name.substr(0, repository.full_name.find('/')));
}

// A job can copy a submodule's files into what it publishes, so they must not be more secret than
// the root is.
ForgeResult<bool> is_allowed(Api& api, const RepositoryDetails& root,
                             const RepositoryDetails& submodule,
                             const std::optional<Person>& starter) {
  if (submodule.visibility == Visibility::everyone) {
    return true;
  }
  if (submodule.visibility < root.visibility) {
    return false;
  }
  if (starter) {
    return api.may_read(submodule.repository, *starter);
  }
  return owner_of(submodule.repository) == owner_of(root.repository);
}

// The refusal depends on nothing that was learnt about the submodule, so it reveals nothing.
std::string refusal(Visibility root, bool has_starter) {
  std::string words = "Troupe's account finds no such repository, or ";
  if (root == Visibility::everyone) {
    return words + "it is not public, and a public repository gets only public submodules";
  }
  if (root == Visibility::signed_in) {
    words += "it is private while this repository is internal, or ";
  }
  return words + (has_starter ? "it is not public and the forge does not confirm that the person "
                                "who started the run can read it"
                              : "it is not public, and a run that no person started gets such a "
                                "submodule only from the same owner");
}

}  // namespace

ForgeResult<RepositoryRef> find_submodule(Api& api, const RepositoryRef& root,
                                          const RepositoryRef& parent, const std::string& url,
                                          const std::optional<Person>& starter) {
  const auto own = api.details(root);
  if (!own) {
    return failure_of(own);
  }
  const auto path = address_of(api, parent, url).and_then([&](const GitUrl& address) {
    return path_on_forge(address, own->sites);
  });
  if (!path) {
    return failure_of(path);
  }
  const auto found = api.find_repository(root, *path);
  const auto allowed = found.and_then([&](const RepositoryDetails& submodule) {
    return is_allowed(api, *own, submodule, starter);
  });
  if (!allowed && allowed.error().kind == Kind::transient) {
    return failure_of(allowed);
  }
  if (!allowed.value_or(false)) {
    return forge_error(Kind::refused, refusal(own->visibility, starter.has_value()));
  }
  return found->repository;
}

}  // namespace troupe::forges
