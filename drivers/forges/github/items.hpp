#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// These calls are about issues and pull requests as a whole: their lists, labels and pushes.
namespace troupe::forges::github {

ForgeResult<std::vector<Item>> list_items(const Rest& rest, const RepositoryRef& repository,
                                          const ItemQuery& query);

ForgeResult<Done> edit_labels(const Rest& rest, const Subject& subject,
                              const std::vector<std::string>& add,
                              const std::vector<std::string>& remove);

ForgeResult<Done> end_draft(const Rest& rest, const Subject& pull);

ForgeResult<std::optional<Person>> find_pusher(const Rest& rest, const Item& pull);

}  // namespace troupe::forges::github
