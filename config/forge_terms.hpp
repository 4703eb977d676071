#pragma once

#include <string_view>
#include <vector>

#include "messages/forge.hpp"

namespace troupe {

// What a config may say of a forge. Each forge's folder defines one, as `terms`.
struct ForgeTerms {
  std::string_view usual_url;                  // Empty if the config must give one.
  std::vector<std::string_view> pull_actions;  // That a `pull_request` rule may list.
  bool has_apps = false;                       // `app` may stand in for `token`.
  bool issues_in_projects = false;             // So a rule for issues must name a `repository`.
};

const ForgeTerms& terms_of(ForgeType kind);

}  // namespace troupe
