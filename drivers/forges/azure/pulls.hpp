#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// These functions read and change pull requests, apart from their threads and statuses.
namespace troupe::forges::azure {

// Shows `visit` the pull requests that meet the criteria, newest first, until a page has reached
// the limit.
ForgeResult<Done> each_pull(const Project& project, const std::string& criteria, std::size_t limit,
                            const std::function<void(const Field&)>& visit);

ForgeResult<PullRequest> get_pull(const Project& project, const Subject& pull);
ForgeResult<std::optional<PullRequest>> newest_pull(const Project& project,
                                                    const std::string& branch);
ForgeResult<PullRequest> create_pull(const Project& project, const NewPullRequest& order);

ForgeResult<Item> get_pull_item(const Project& project, const Subject& pull);

// Azure cuts each listed description to 400 characters, and keeps no time of the last update. So
// the time of the closing, or else of the opening, stands in for that.
ForgeResult<std::vector<Item>> list_pulls(const Project& project, const RepositoryRef& repository,
                                          const ItemQuery& query);

ForgeResult<Done> edit_pull(const Project& project, const Subject& pull, const std::string& title,
                            const std::string& body);

ForgeResult<Done> publish_draft(const Project& project, const Subject& pull);

ForgeResult<std::vector<std::string>> pull_labels(const Project& project, const Subject& pull);
ForgeResult<Done> change_pull_labels(const Project& project, const Subject& pull,
                                     const std::vector<std::string>& add,
                                     const std::vector<std::string>& remove);

}  // namespace troupe::forges::azure
