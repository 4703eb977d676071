#include "config/config.hpp"

namespace troupe {
namespace {

std::string lacking(std::string_view what, std::string_view instead) {
  return std::string(what) + " is not available in this version, so " + std::string(instead) + '.';
}

std::string notice_of(Feature feature) {
  constexpr std::string_view no_effect = "it has no effect";
  switch (feature) {
    case Feature::start_budget:
      return lacking("A `starts` limit in `budgets`",
                     "agent runs that a trigger starts are refused");
    case Feature::cost_budget:
      return lacking("A `usd` limit in `budgets`", "every agent run is refused");
    case Feature::listen: return lacking("`listen`", "no port is opened");
    case Feature::forges:
      return lacking("`forges`", "no port is opened and forge rules never fire");
    case Feature::chain: return lacking("`chain`", no_effect);
    case Feature::dispatch: return lacking("`dispatch`", no_effect);
    case Feature::loop: return lacking("`loop`", "every run that starts a process is refused");
    case Feature::exec: return lacking("`exec`", no_effect);
    case Feature::notify: return lacking("`notify`", no_effect);
    case Feature::cluster: return lacking("`cluster`", "the node does not start");
  }
  return {};
}

}  // namespace

std::vector<std::string> notices(const Config& config) {
  std::vector<std::string> all;
  if (config.sandbox != Sandbox::none) {
    all.push_back(lacking("The sandbox",
                          "runs that start a process are refused (sandbox-unavailable) until "
                          "`sandbox: none` is set"));
  }
  for (const auto feature : config.unavailable) {
    all.push_back(notice_of(feature));
  }
  return all;
}

}  // namespace troupe
