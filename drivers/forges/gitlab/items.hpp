#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// These calls are about issues and merge requests as a whole. Api describes each of them.
namespace troupe::forges::gitlab {

Item read_item(const RepositoryRef& project, SubjectKind kind, const Field& fields);

ForgeResult<Item> get_item(const Rest& rest, const Subject& subject);
ForgeResult<std::vector<Item>> list_items(const Rest& rest, const RepositoryRef& project,
                                          const ItemQuery& query);

ForgeResult<Item> create_issue(const Rest& rest, const RepositoryRef& project,
                               const std::string& title, const std::string& body);
ForgeResult<Done> rewrite_item(const Rest& rest, const Subject& subject, const std::string& title,
                               const std::string& body);
ForgeResult<Done> edit_labels(const Rest& rest, const Subject& subject,
                              const std::vector<std::string>& add,
                              const std::vector<std::string>& remove);

ForgeResult<std::optional<PullRequest>> find_request(const Rest& rest, const RepositoryRef& project,
                                                     const std::string& branch);
ForgeResult<PullRequest> create_request(const Rest& rest, const RepositoryRef& project,
                                        const NewPullRequest& order);
ForgeResult<PullRequest> get_request(const Rest& rest, const Subject& pull);

ForgeResult<std::optional<Person>> find_pusher(const Rest& rest, const Item& pull);

}  // namespace troupe::forges::gitlab
