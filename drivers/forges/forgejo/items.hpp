#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// These calls are about issues and pull requests as a whole: their lists, labels, pushes and CI.
namespace troupe::forges::forgejo {

ForgeResult<std::vector<Item>> list_items(const Rest& rest, const RepositoryRef& repository,
                                          const ItemQuery& query);

ForgeResult<Done> edit_labels(const Rest& rest, const Subject& subject,
                              const std::vector<std::string>& add,
                              const std::vector<std::string>& remove);

ForgeResult<void> each_timeline_entry(const Rest& rest, const Subject& subject,
                                      const std::function<void(const Field&)>& visit);

// A delivery lists all assignees, and only those that it has added may fire a rule.
ForgeResult<ForgeEvent> with_new_assignees(const Rest& rest, ForgeEvent event);

ForgeResult<std::optional<Person>> find_pusher(const Rest& rest, const Item& pull);

// Returns the UUID at the end of an attachment's address. The forge may be known under other names
// than the config's, so the host is not looked at, and never called.
std::optional<std::string> attachment_id(const std::string& address);

}  // namespace troupe::forges::forgejo
