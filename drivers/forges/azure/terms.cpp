#include "config/forge_terms.hpp"

namespace troupe::forges::azure {

extern const ForgeTerms terms{
    .usual_url = "https://dev.azure.com",
    .pull_actions = {"created", "updated"},
    .issues_in_projects = true,
    .has_login = false,
};

}  // namespace troupe::forges::azure
