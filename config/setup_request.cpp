#include "config/setup_request.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "config/document/scalars.hpp"

namespace troupe::reading {
namespace {

RunSpec trial_of(RunSpec settings, const RunSpec& request) {
  settings.folder = request.folder;
  return check_spec(settings, CheckTarget::base);
}

RunSpec trial_of_named_rule(const Value& value, const Config& config, const RunSpec& request) {
  const auto rule = std::ranges::find(config.triggers, value.node().text, &Trigger::id);
  if (rule != config.triggers.end()) {
    return trial_of(rule->run, request);
  }
  Names ids;
  std::ranges::transform(config.triggers, std::back_inserter(ids), &Trigger::id);
  value.reject("is " + quote(value.node().text) + ", which is no rule; " +
               suggest(value.node().text, ids));
  return request;
}

// Where `defaults` has neither key, the rules that have one decide, as long as they agree.
RunSpec usual_trial(const Value& value, const Config& config, const RunSpec& request) {
  auto trial = trial_of(request, request);
  Names ids;
  bool differ = false;
  for (const auto& rule : config.triggers) {
    const bool fits =
        !rule.run.folder || !request.folder ||
        rule.run.folder->lexically_normal() / "" == request.folder->lexically_normal() / "";
    if (!request.setup && !request.check && (rule.run.setup || rule.run.check) && fits) {
      differ = differ || (!ids.empty() && trial != trial_of(rule.run, request));
      trial = trial_of(rule.run, request);
      ids.push_back(rule.id);
    }
  }
  if (differ) {
    value.reject(fmt::format(
        "could mean the rules {}, which differ; name one (on the command line, --trigger)",
        fmt::join(ids, ", ")));
  }
  return trial;
}

}  // namespace

void read_setup_only(const Value& value, const Config& config, RunRequest& request) {
  const bool names_a_rule = value.is(Node::Kind::quoted);
  if (!names_a_rule && !as_flag(value).value_or(false)) {
    return;
  }
  auto& spec = request.spec;
  if (!spec.folder && !request.repositories) {
    value.reject("needs a folder or a repository to set up");
  }
  spec = (names_a_rule ? trial_of_named_rule : usual_trial)(value, config, spec);
  if (!spec.setup && !spec.check) {
    spec.setup.emplace();
    spec.check.emplace();
  }
  if (spec.setup) {
    spec.setup->max_age = Duration::zero();  // Whoever asks wants to see what the set-up does now.
  }
  if (request.repositories) {
    request.repositories->each.publish = Publish::none;
  }
}

}  // namespace troupe::reading
