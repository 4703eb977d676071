#include "config/blocks/event_rule.hpp"

#include "config/document/scalars.hpp"
#include "config/triggers/kind.hpp"

namespace troupe::reading {

void read_event_gates(Fields& on, EventRule& rule) {
  using enum EventType;
  constexpr int most_rounds = 10;
  const auto type = rule.kind->event;
  if (type == ci || type == conflict) {
    on.forbid("authors", "does not apply, since no stranger can fire such a rule; remove it");
  } else {
    rule.admits_strangers = as_one_of(on["authors"], {"writers", "anyone"}) == "anyone";
  }
  if (rule.filter->checks_sender()) {
    rule.bots = as_names(on["bots"]);
  } else {
    on.forbid("bots", "does not apply, since this rule fires whoever has pushed; remove it");
  }
  if (type != label && type != issue) {
    assign(rule.admits_drafts, as_flag(on["drafts"]));
  }
  assign(rule.max_rounds, as_int(on["maxRounds"], 1, most_rounds));
}

void restrict_to_strangers(const Value& run, Trigger& trigger) {
  constexpr std::string_view forbidden =
      "cannot be set beside `authors: anyone`, since a stranger's text steers the job; remove it";
  auto& spec = trigger.run;
  auto& options = trigger.forge.value();
  if (options.publish != Publish::comment) {
    run.member("publish").reject(
        "must be comment, since `authors: anyone` lets strangers start runs");
  }
  const auto reject_if = [&](bool grants, const Value& value) {
    if (grants && value) {
      value.reject(forbidden);
    }
  };
  reject_if(spec.network != Network{}, run.member("network"));
  reject_if(!spec.mounts.empty(), run.member("mounts"));
  reject_if(!spec.mcp.empty(), run.member("mcp"));
  reject_if(spec.setup.has_value(), run.member("setup"));
  reject_if(options.resume, run.member("resume"));
  reject_if(!spec.reveal.empty(), run.member("reveal"));
  reject_if(options.actions.issues > 0, run.member("actions").member("issues"));
  for (const auto& [name, secret] : secrets_among(spec.env)) {
    reject_if(true, run.member("env").member(name));
    spec.env.erase(name);
  }
  spec.network = {};
  spec.mounts.clear();
  spec.mcp.clear();
  spec.setup.reset();
  spec.reveal.clear();
  options.resume = false;
}

}  // namespace troupe::reading
