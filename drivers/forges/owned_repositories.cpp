#include "drivers/forges/owned_repositories.hpp"

#include "messages/text/strings.hpp"

namespace troupe::forges {

OwnedRepositories::OwnedRepositories(const std::string& owner)
    : prefix_(reading::lower_case(owner) + "/") {}

bool OwnedRepositories::owns(const std::string& full_name) const {
  return reading::lower_case(full_name).starts_with(prefix_);
}

void OwnedRepositories::add(const RepositoryRef& repository) {
  if (owns(repository.full_name)) {
    by_name_.emplace(repository.full_name, repository);
  }
}

std::vector<RepositoryRef> OwnedRepositories::sorted() const {
  std::vector<RepositoryRef> repositories;
  repositories.reserve(by_name_.size());
  for (const auto& [name, repository] : by_name_) {
    repositories.push_back(repository);
  }
  return repositories;
}

}  // namespace troupe::forges
