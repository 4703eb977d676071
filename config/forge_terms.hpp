#pragma once

#include <string_view>
#include <vector>

#include "messages/forge.hpp"

namespace troupe {

// ForgeTerms says what a config may set for a type of forge. Each forge's folder defines one, as
// `terms`.
struct ForgeTerms {
  std::string_view usual_url;  // This is empty if the config must give a URL.
  std::vector<std::string_view>
      pull_actions;                 // A `pull_request` rule may list these beside GitHub's.
  bool has_apps = false;            // `app` may stand in for `token`.
  bool issues_in_projects = false;  // If this is set, a rule for issues must name a `repository`.
  bool has_login = true;  // People can sign in through the forge, whose driver then has `oauth`.
};

const ForgeTerms& terms_of(ForgeType kind);

}  // namespace troupe
