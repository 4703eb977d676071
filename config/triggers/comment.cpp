// A rule that fires when a comment says its phrase.

#include <utility>

#include <fmt/core.h>

#include "config/document/scalars.hpp"
#include "config/triggers/kind.hpp"
#include "config/triggers/phrase.hpp"

namespace troupe::triggers {
namespace {

class CommentFilter final : public EventFilter {
 public:
  explicit CommentFilter(std::string phrase) : phrase_(std::move(phrase)) {}

  Objection against(const ForgeEvent& event) const override {
    using enum PhraseUse::Kind;
    switch (use_in(event).kind) {
      case absent: return "the comment does not have the phrase " + phrase_;
      case inside_a_word:
        return fmt::format("the phrase {} is only part of a longer word", phrase_);
      case quoted: return fmt::format("the phrase {} is only quoted, or in code", phrase_);
      case said: break;
    }
    return std::nullopt;
  }

  std::optional<std::string> wanted_flow(const ForgeEvent& event) const override {
    return use_in(event).next_word;
  }

  std::string text() const override { return phrase_; }

 private:
  PhraseUse use_in(const ForgeEvent& event) const {
    return event.comment ? find_phrase(event.comment->body, phrase_) : PhraseUse();
  }

  std::string phrase_;
};

std::shared_ptr<const EventFilter> read_comment_filter(reading::Fields& on,
                                                       std::optional<ForgeType> /*forge*/) {
  const auto phrase = on["phrase"].required(R"(give the words that start a run, as in "@troupe")");
  return std::make_shared<CommentFilter>(as_name(phrase).value_or(""));
}

}  // namespace

TriggerKind comment() { return {"comment", EventType::comment, read_comment_filter}; }

}  // namespace troupe::triggers
