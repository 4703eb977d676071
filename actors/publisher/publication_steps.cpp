#include "actors/publisher/publication_steps.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/forge_retry_delay.hpp"
#include "actors/publisher/action_rules.hpp"
#include "actors/publisher/forge_texts.hpp"
#include "actors/publisher/publish_step.hpp"
#include "actors/publisher/shipping_rules.hpp"
#include "actors/publisher/status_comment.hpp"
#include "actors/runs/hosted_runs.hpp"
#include "actors/runs/rule_life.hpp"
#include "config/triggers/phrase.hpp"
#include "drivers/git/digest.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// A later run reads five such reports, which must not crowd its own work out of its context.
constexpr std::size_t max_remembered_bytes = 16UL << 10;

// A family holds its issue until it is published, so no step is tried for ever.
constexpr int retries_on_disk = 4;         // A quarter of a minute.
constexpr int retries_on_forge = 7 * 288;  // A week.

void give_up(const PublishStep& step, Shipment& shipment, const std::string& cause) {
  auto& changes = shipment.changes;
  shipment.commit.reset();
  shipment.other_commits.clear();
  if (step.is_acting) {
    shipment.actions.is_over = true;
    remark(changes, "Not all actions could be carried out: " + cause + '.');
    return;
  }
  if (step.note.finished && shipment.patch.empty()) {
    remark(changes, "The status comment could not be written: " + cause + '.');
    return;
  }
  changes.state = ChangeState::kept;
  remark(changes, fmt::format("Publishing failed: {}. Put that right and use `troupe apply {}`.",
                              cause, step.root.id.text));
}

std::map<RunId, Reason> failed_calls_of(const PublishStep& step) {
  auto family = step.publication.family.members;
  family.push_back(step.root);
  std::map<RunId, Reason> failed;
  for (const auto& run : family) {
    const AttemptFolder folder(step.config.state, {run.id, static_cast<int>(run.attempts.size())});
    const auto record = read_record(folder.record(), WorkerKind::plain).value_or(std::nullopt);
    if (record && record->meter && record->meter->failure) {
      failed[run.id] = record->meter->failure->reason;
    }
  }
  return failed;
}

// Applying an old run's changes by hand is no further run of its rule.
RuleRunEnd rule_run_end(const PublishStep& step, const Shipment& shipment) {
  auto text = step.report();
  text.resize(reading::valid_utf8_bytes(std::string_view(text).substr(0, max_remembered_bytes)));
  return {step.publication.by_hand ? Score::neither
                                   : runs::score_of(step.publication.family, failed_calls_of(step),
                                                    is_undelivered(step.publication, shipment)),
          std::move(text)};
}

ForgeResult<std::optional<std::string>> earlier_comment(PublishStep& step, const Subject& subject) {
  if (step.publication.comment || !step.publication.maybe_commented) {
    return step.publication.comment;
  }
  return step.api->thread(subject).map([&](const std::vector<Comment>& thread) {
    const auto own = std::ranges::find_if(thread, [&](const Comment& comment) {
      return comment.body.starts_with(mark_of(step.root.id));
    });
    return own == thread.end() ? std::nullopt : std::optional(own->id);
  });
}

ForgeResult<Done> comment(PublishStep& step, const Subject& subject, ShownProgress& shown) {
  const auto text =
      step.masked(status_comment(step.publication, step.report(), step.driver().max_comment_bytes));
  const auto digest = Digest(Digest::Algorithm::sha256).add(text).hex();
  if (!step.publication.intent && shown.comment_digest == digest) {
    return Done{};
  }
  return earlier_comment(step, subject)
      .and_then([&](const std::optional<std::string>& id) {
        if (!id) {
          return step.api->add_comment(subject, text);
        }
        auto edited = step.api->edit_comment(subject, *id, text);
        if (edited || edited.error().kind != ForgeError::Kind::absent) {
          return edited;
        }
        step.note.comment_is_gone = true;  // Someone has deleted it.
        return step.api->add_comment(subject, text);
      })
      .map([&](std::string id) {
        step.note.comment = std::move(id);
        shown.comment_digest = digest;
        return Done{};
      });
}

bool has_more_to_do(const Publication& publication) {
  const auto& about = publication.spec.about;
  return publication.spec.hosted->publish != Publish::none &&
         (!publication.actions.empty() || publication.family.run.loop || (about && about->status));
}

ForgeResult<Done> advance(PublishStep& step) {
  auto& shipment = step.publication.shipment;
  if (step.publication.intent && !shipment) {
    return commit_changes(step,
                          shipment.emplace(Shipment{.changes = {.state = ChangeState::none}}));
  }
  if (shipment && shipment->commit) {
    return step.connect().and_then([&](Done) { return ship(step, *shipment); });
  }
  if (shipment && !shipment->actions.is_over && has_more_to_do(step.publication)) {
    step.is_acting = true;
    return act(step, *shipment);
  }
  step.note.finished = true;
  const auto subject = comment_place(step.publication);
  if (!subject) {
    return Done{};
  }
  auto& shown = step.note.shown.emplace(shipment ? ShownProgress{} : step.publication.shown);
  return step.connect()
      .and_then([&](Done) { return shipment ? Done{} : set_pending_status(step, shown); })
      .and_then([&](Done) { return comment(step, *subject, shown); });
}

// A forge limits edits, so the comment of a long run is brought up to date less and less often.
std::optional<Instant> next_refresh(const Publication& publication, Instant now) {
  using namespace std::chrono_literals;
  const auto& run = publication.family.run;
  const bool is_at_work = !publication.intent && !run.attempts.empty() &&
                          (run.state == RunState::running ||
                           (has_ended(run.state) && run.changes.state == ChangeState::pending));
  if (!is_at_work || !comment_place(publication)) {
    return std::nullopt;
  }
  return now + std::clamp<Duration>((now - run.attempts.back().started_at) / 4, 3s, 2min);
}

}  // namespace

NotePublication take_step(Publication publication, const Config& config, ForgeClients& forges,
                          const Host& host, const std::function<Instant()>& now) {
  PublishStep step{std::move(publication), config, forges, host};
  step.publication.phrase = answer_phrases(step.hosted.forge, config).front();
  if (config.web) {
    step.publication.page_url =
        config.web->url.origin() + "/runs/" + step.publication.family.run.id.text;
  }
  for (auto& action : step.publication.actions) {
    action.text = step.masked(action.text);
  }
  auto& shipment = step.publication.shipment;
  const bool is_on_disk = step.publication.intent && !shipment;
  const auto outcome = advance(step);
  const bool is_unexplained = is_on_disk && !outcome && !outcome.error().retry_after;
  const bool has_tries =
      step.publication.failures < (is_unexplained ? retries_on_disk : retries_on_forge);
  if (!outcome && has_tries && step.may_pass(outcome.error())) {
    step.note.retry_at =
        now() + forge_retry_delay(step.publication.failures, outcome.error().retry_after);
  } else if (!outcome && shipment) {
    give_up(step, *shipment, outcome.error().message);
  }
  if (step.note.finished && shipment && has_rule_life(step.root.origin, step.publication.spec)) {
    step.note.rule_run = rule_run_end(step, *shipment);
  }
  step.note.refresh_at = outcome ? next_refresh(step.publication, now()) : std::nullopt;
  step.note.trouble = outcome ? "" : outcome.error().message;
  step.note.shipment = std::move(shipment);
  return std::move(step.note);
}

}  // namespace troupe
