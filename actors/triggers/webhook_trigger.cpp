#include "actors/triggers/webhook_trigger.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/runs/hosted_runs.hpp"
#include "actors/runs/new_run.hpp"
#include "drivers/git/digest.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

Result<std::optional<std::string>> repeat_key(const WebhookPosted& post, const WebhookRule& rule) {
  if (!rule.key) {
    return std::nullopt;
  }
  const auto body = parse_foreign(post.body);
  const Json::json_pointer pointer(*rule.key);
  if (body.is_discarded() || !body.contains(pointer) || body.at(pointer).is_null()) {
    return fail(Fault::invalid, "the body must be JSON with a value at " + *rule.key);
  }
  return post.rule + ':' + Digest(Digest::Algorithm::sha256).add(as_words(body.at(pointer))).hex();
}

}  // namespace

Result<std::vector<NewRun>> runs_for_post(const WebhookPosted& post, const Config& config) {
  const auto trigger = std::ranges::find(config.triggers, post.rule, &Trigger::id);
  const auto* rule =
      trigger == config.triggers.end() ? nullptr : std::get_if<WebhookRule>(&trigger->on);
  if (rule == nullptr) {
    return fail(Fault::not_found, "no webhook rule has that id");
  }
  return repeat_key(post, *rule).map([&](const std::optional<std::string>& key) {
    const Origin origin{Source::webhook, post.rule};
    auto spec = trigger->run;
    spec.payload = post.body;
    if (!trigger->repositories) {
      return std::vector{new_run(std::move(spec), origin, key, config)};
    }
    std::vector<NewRun> runs;
    for (const auto& name : trigger->repositories->patterns) {
      runs.push_back(hosted_run({spec, trigger->repositories->each, origin, key}, {name}, config));
    }
    return runs;
  });
}

WebhookTriggerActor::behavior_type WebhookTrigger::make_behavior() {
  register_self();
  return {
      [this](const WebhookPosted& post) { return fire(post); },
      [this](GetStatus) {
        const auto rules = std::ranges::count_if(
            node_context().config.get()->triggers,
            [](const Trigger& trigger) { return std::holds_alternative<WebhookRule>(trigger.on); });
        return status(rules == 0 ? "no rules" : fmt::format("rules: {}", rules));
      },
  };
}

caf::typed_response_promise<WebhookTrigger::Answer> WebhookTrigger::fire(
    const WebhookPosted& post) {
  auto promise = make_response_promise<Answer>();
  if (auto runs = runs_for_post(post, *node_context().config.get())) {
    ask_store(FireWebhook{std::move(*runs)},
              [promise](Answer stored) mutable { promise.deliver(std::move(stored)); });
  } else {
    promise.deliver(Answer(failure_of(runs)));
  }
  return promise;
}

}  // namespace troupe
