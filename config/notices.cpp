#include "config/config.hpp"

namespace troupe {
namespace {

std::string lacking(std::string_view what, std::string_view instead) {
  return std::string(what) + " is not available in this version, so " + std::string(instead) + '.';
}

std::string notice_of(Feature feature) {
  switch (feature) {
    case Feature::cluster: return lacking("`cluster`", "the node does not start");
  }
  return {};
}

}  // namespace

std::vector<std::string> notices(const Config& config) {
  std::vector<std::string> all;
  all.reserve(config.unavailable.size());
  for (const auto feature : config.unavailable) {
    all.push_back(notice_of(feature));
  }
  return all;
}

}  // namespace troupe
