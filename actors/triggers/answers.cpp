#include "actors/triggers/answers.hpp"

#include <algorithm>

#include "config/triggers/kind.hpp"
#include "config/triggers/phrase.hpp"

namespace troupe {
namespace {

std::vector<PhraseUse> uses_of_phrases(const ForgeEvent& event, const ForgeName& forge,
                                       const Config& config) {
  std::vector<std::string> texts;
  if (event.comment) {
    texts.push_back(event.comment->body);
  }
  if (const auto& review = event.review) {
    texts.push_back(review->body);
    std::ranges::transform(review->remarks, std::back_inserter(texts), &Comment::body);
  }
  if (texts.empty()) {
    return {};
  }
  std::vector<PhraseUse> uses;
  for (const auto& phrase : answer_phrases(forge, config)) {
    for (const auto& text : texts) {
      if (auto use = find_phrase(text, phrase); use.kind == PhraseUse::Kind::said) {
        uses.push_back(std::move(use));
      }
    }
  }
  return uses;
}

// A command with a phrase of its own, such as "@troupe deploy", is no answer.
bool is_own_command(const Trigger& rule, const ForgeName& forge, const Config& config) {
  const auto phrase = std::get<EventRule>(rule.on).filter->phrase();
  return rule.run.command && std::ranges::count(answer_phrases(forge, config), phrase) == 0;
}

}  // namespace

bool addresses_troupe(const ForgeEvent& event, const ForgeName& forge, const Config& config) {
  return !uses_of_phrases(event, forge, config).empty();
}

bool asks_to_continue(const ForgeEvent& event, const ForgeName& forge, const Config& config) {
  return std::ranges::count(uses_of_phrases(event, forge, config), "continue",
                            &PhraseUse::next_word) > 0;
}

std::optional<ContinueOrder> wanted_continuation(const ForgeEvent& event, const Trigger* matched,
                                                 const SubjectHistory& known,
                                                 const ForgeName& forge, const Config& config) {
  const auto& run = known.continuable;
  if (!run) {
    return std::nullopt;
  }
  const bool is_free =
      matched == nullptr || (run->awaits_answer && !is_own_command(*matched, forge, config));
  const bool answers = (run->awaits_answer || run->is_continued) && is_free &&
                       addresses_troupe(event, forge, config);
  if (!answers && !asks_to_continue(event, forge, config)) {
    return std::nullopt;
  }
  const auto rule = std::ranges::find(config.triggers, run->trigger, &Trigger::id);
  return ContinueOrder{run->id, rule == config.triggers.end()
                                    ? std::nullopt
                                    : std::optional(spending_limits(rule->run))};
}

}  // namespace troupe
