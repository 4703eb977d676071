#pragma once

#include <string_view>

namespace troupe {

// These are the files that the build makes of web/.
struct PageFiles {
  std::string_view html;
  std::string_view script;
  std::string_view styles;
  std::string_view icon;
};

PageFiles page_files();

}  // namespace troupe
