#include "actors/notifier/notifier.hpp"

#include <algorithm>

#include "actors/notifier/notify_rules.hpp"

namespace troupe {

using namespace std::chrono_literals;

NotifierActor::behavior_type Notifier::make_behavior() {
  subscribe_to({EventKind::notify_due});
  look();
  return {
      [this](const Committed&) { look(); },
      [this](const Posted& posted) { on_posted(posted); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(detail_); },
  };
}

void Notifier::take_next() {
  if (unrecorded_) {
    record(*unrecorded_);
    return;
  }
  ask_store(NextNotification{}, [this](const Result<std::optional<Notification>>& next) {
    if (!next) {
      finish(failure_of(next));
    } else if (const auto& notification = *next) {
      take_on(*notification);
    } else {
      detail_ = "idle";
      rest();
    }
  });
}

void Notifier::take_on(const Notification& next) {
  auto& node = node_context();
  const auto config = node.config.get();
  if (!config->notify) {
    record({next, EventKind::notify_failed, "`notify` is no longer in the config"});
  } else if (next.tries > 0 && next.due_at > node.now()) {
    detail_ = "tries run " + next.run.text + " again at " + format_instant(next.due_at);
    rest(std::min<Instant>(next.due_at, node.now() + 1min));  // The clock may be set meanwhile.
  } else {
    detail_ = "at run " + next.run.text;
    node.post_to_chat(config->notify->url, chat_text(next, node.name),
                      [self = NotifierActor(this), next](Result<ChatResponse> answer) {
                        caf::anon_send(self, Posted{next, std::move(answer)});
                      });
  }
}

void Notifier::on_posted(const Posted& posted) {
  record(judge_post(posted.notification, posted.answer, node_context().now()));
}

void Notifier::record(NoteNotification outcome) {
  unrecorded_ = outcome;
  ask_store(std::move(outcome), [this](const Result<Done>& stored) {
    if (stored) {
      unrecorded_.reset();
    }
    finish(stored);
  });
}

}  // namespace troupe
