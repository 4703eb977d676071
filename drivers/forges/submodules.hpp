#pragma once

#include <optional>
#include <string>

#include "drivers/forges/forge.hpp"

namespace troupe::forges {

// Returns the repository that a submodule's `url` names, if a run on `root` may have it. `parent`
// is the repository whose .gitmodules has the URL, and `starter` the person who started the run.
// Fetch from `api.remote` of the result, and never from `url`.
//
// A refusal's message can be posted. It repeats nothing of the URL, and it is the same for a
// repository that does not exist as for one that is private.
ForgeResult<RepositoryRef> find_submodule(Api& api, const RepositoryRef& root,
                                          const RepositoryRef& parent, const std::string& url,
                                          const std::optional<Person>& starter);

}  // namespace troupe::forges
