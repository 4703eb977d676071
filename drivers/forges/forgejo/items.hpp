#pragma once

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

ForgeResult<std::optional<Person>> find_pusher(const Rest& rest, const Item& pull);

ForgeResult<std::vector<CiCheck>> list_statuses(const Rest& rest, const RepositoryRef& repository,
                                                const std::string& commit);
ForgeResult<std::string> read_job_log(const Rest& rest, const RepositoryRef& repository,
                                      const CiCheck& check);

// Returns the UUID at the end of an attachment's address. The forge may be known under other names
// than the config's, so the host is not looked at, and never called.
std::optional<std::string> attachment_id(const std::string& address);

}  // namespace troupe::forges::forgejo
