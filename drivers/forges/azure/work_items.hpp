#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// A repository's issues are the work items of its project, and their labels are tags.
namespace troupe::forges::azure {

Subject work_item_in(const RepositoryRef& repository, std::int64_t number);

// Runs a query in WIQL.
ForgeResult<std::vector<std::int64_t>> query_ids(const Project& project, const std::string& query,
                                                 std::size_t limit);

// Shows `visit` these work items. `query` is added to that of each call.
ForgeResult<Done> each_work_item(const Project& project, std::span<const std::int64_t> ids,
                                 std::string_view query,
                                 const std::function<void(const Field&)>& visit);

// Shows `visit` what each revision of a work item has changed, oldest first.
ForgeResult<Done> each_change(const Service& service, const std::string& item_path,
                              const std::function<void(const Field&)>& visit);

// A work item of another project is `absent`.
ForgeResult<Item> get_work_item(const Project& project, const Subject& subject);
ForgeResult<std::vector<Item>> list_work_items(const Project& project,
                                               const RepositoryRef& repository,
                                               const ItemQuery& query);

ForgeResult<Item> create_work_item(const Project& project, const RepositoryRef& repository,
                                   const std::string& title, const std::string& body);
ForgeResult<Done> edit_work_item(const Project& project, const Subject& subject,
                                 const std::string& title, const std::string& body);
ForgeResult<Done> change_tags(const Project& project, const Subject& subject,
                              const std::vector<std::string>& add,
                              const std::vector<std::string>& remove);

ForgeResult<std::vector<Comment>> work_item_comments(const Project& project,
                                                     const Subject& subject);

// These two return the comment's id.
ForgeResult<std::string> comment_on_work_item(const Project& project, const Subject& subject,
                                              const std::string& text);
ForgeResult<std::string> edit_work_item_comment(const Project& project, const Subject& subject,
                                                const std::string& id, const std::string& text);

}  // namespace troupe::forges::azure
