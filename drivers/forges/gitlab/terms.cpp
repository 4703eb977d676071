#include "config/forge_terms.hpp"

namespace troupe::forges::gitlab {

extern const ForgeTerms terms{
    .usual_url = "https://gitlab.com",
    .pull_actions = {"open", "update", "reopen", "approved"},
};

}  // namespace troupe::forges::gitlab
