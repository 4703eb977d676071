#pragma once

#include "actors/actor.hpp"
#include "messages/actors/forges.hpp"

namespace troupe {

// Returns the runs for one post to a webhook rule. The body decides only which posts are repeats.
Result<std::vector<NewRun>> runs_for_post(const WebhookPosted& post, const Config& config);

// Turns each post to a webhook rule into runs, and answers once those are stored.
class WebhookTrigger final : public Actor<WebhookTriggerActor> {
 public:
  WebhookTrigger(caf::actor_config& config, NodeContext* node) : Actor(config, node) {}

  behavior_type make_behavior() override;

 private:
  using Answer = Result<WebhookPosted::Reply>;

  caf::typed_response_promise<Answer> fire(const WebhookPosted& post);
};

}  // namespace troupe
