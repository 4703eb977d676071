#include "config/forge_terms.hpp"

namespace troupe::forges::github {

extern const ForgeTerms terms{
    .usual_url = "https://api.github.com",
    .has_apps = true,
};

}  // namespace troupe::forges::github
