#pragma once

#include <map>
#include <string>
#include <vector>

#include "messages/forge.hpp"

namespace troupe::forges {

// Collects one owner's repositories from a forge's lists. Those may hold other owners'
// repositories too, and may repeat one if the pages shift while they are read.
class OwnedRepositories {
 public:
  explicit OwnedRepositories(const std::string& owner);

  // Tells whether the repository is below the owner. Forges ignore case in owners' names.
  bool owns(const std::string& full_name) const;

  // Ignores a repository of another owner.
  void add(const RepositoryRef& repository);

  std::vector<RepositoryRef> sorted() const;

 private:
  std::string prefix_;
  std::map<std::string, RepositoryRef> by_name_;
};

}  // namespace troupe::forges
