#pragma once

#include <vector>

#include "drivers/forges/rest.hpp"

// These calls are about the remarks on a pull request's lines, and the threads that they form. A
// thread is known by the number of its first remark.
namespace troupe::forges::github {

// The REST API does not tell whether a remark is resolved, so these two leave that false.
Comment read_remark(const Field& remark);
ForgeResult<std::vector<Comment>> list_remarks(const Rest& rest, const Subject& pull);

ForgeResult<std::vector<Comment>> with_resolutions(const Rest& rest, const Subject& pull,
                                                   std::vector<Comment> remarks);

ForgeResult<bool> resolve_thread(const Rest& rest, const Subject& pull, const Comment& remark);

}  // namespace troupe::forges::github
