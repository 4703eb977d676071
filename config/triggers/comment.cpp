// A rule that fires when a comment, a review or one of its remarks says its phrase.

#include <algorithm>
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

  // A review's remarks are known only once the forge has been asked.
  bool may_match(const ForgeEvent& event) const override { return event.review || !against(event); }

  std::optional<Comment> request_in(const ForgeEvent& event) const override {
    std::vector<Comment> said;
    if (event.comment) {
      said.push_back(*event.comment);
    }
    if (const auto& review = event.review) {
      said.push_back({review->id, review->author, review->body, review->submitted_at});
      said.insert(said.end(), review->remarks.begin(), review->remarks.end());
    }
    const auto best = std::ranges::max_element(
        said, {}, [&](const Comment& comment) { return find_phrase(comment.body, phrase_).kind; });
    return best == said.end() ? std::nullopt : std::optional(*best);
  }

  std::optional<std::string> phrase() const override { return phrase_; }

  std::string text() const override { return phrase_; }

 private:
  PhraseUse use_in(const ForgeEvent& event) const {
    return find_phrase(request_in(event).value_or(Comment{}).body, phrase_);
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
