#pragma once

#include <vector>

#include "app/setup/checks.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe::setup {

void add_forge_finding(const Checkup& checkup, const ForgeName& forge,
                       const forges::Finding& finding);

// Makes the calls that polls and runs will make in each repository, as far as they change nothing.
void rehearse_runs(const Checkup& checkup, const ForgeName& forge, forges::Api& api,
                   const std::vector<RepositoryRef>& repositories);

}  // namespace troupe::setup
