#include "config/forge_terms.hpp"

namespace troupe::forges::forgejo {

extern const ForgeTerms terms{
    .pull_actions = {"synchronized", "label_updated"},
};

}  // namespace troupe::forges::forgejo
