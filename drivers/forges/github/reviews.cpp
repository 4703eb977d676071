#include "drivers/forges/github/reviews.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/github/remarks.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {
namespace {

using Kind = ForgeError::Kind;

std::string reviews_path(const Subject& pull) {
  return pull_path(pull.repository, pull.number) + "/reviews";
}

ForgeResult<Done> post_text(const Rest& rest, std::string path, const Json& body) {
  return rest.tell({"POST", std::move(path), to_text(body)});
}

Json on_lines(const NewRemark& remark) {
  Json placed{
      {"path", remark.path}, {"line", remark.line}, {"side", "RIGHT"}, {"body", remark.body}};
  if (remark.start_line && *remark.start_line < remark.line) {  // A range needs two lines.
    placed["start_line"] = *remark.start_line;
    placed["start_side"] = "RIGHT";
  }
  return placed;
}

// Each remark keeps its mark on a line of its own, so a later review does not repeat it.
std::string summary_with_remarks(const NewReview& review) {
  constexpr std::size_t room_for_count = 100;
  auto text = review.summary;
  int left_out = 0;
  for (const auto& remark : review.remarks) {
    auto path = remark.path;
    std::ranges::replace_if(path, [](char c) { return c == '`' || reading::is_control(c); }, '?');
    const auto part = fmt::format("\n**In** `{}`, line {}, at {}:\n\n{}\n", path, remark.line,
                                  review.commit, remark.body);
    if (text.size() + part.size() + room_for_count <= max_body_bytes) {
      text += part;
    } else {
      ++left_out;
    }
  }
  const auto count = fmt::format("\nFurther remarks that do not fit here: {}.\n", left_out);
  return left_out == 0 ? text : cut_to(text + count, max_body_bytes);
}

// A remark's event names its review, but has neither the summary nor the state.
ForgeResult<ForgeEvent> with_summary(const Rest& rest, ForgeEvent event) {
  auto review = rest.get(reviews_path(event.subject) + '/' + url_encoded(event.review.value().id),
                         read_listed_review);
  if (review) {
    event.review = std::move(*review);
  } else if (review.error().kind != Kind::absent) {
    return failure_of(review);
  }
  return event;
}

// Only its remarks show whether a review without a text is Troupe's own reply. If GitHub does not
// list them yet, their own events stand for the review.
ForgeResult<ForgeEvent> unless_empty(const Rest& rest, ForgeEvent event) {
  const auto remarks = list_remarks(rest, event.subject);
  if (!remarks) {
    return failure_of(remarks);
  }
  const auto belongs = [&](const Comment& remark) {
    return remark.place.value().review == event.review.value().id;
  };
  if (std::ranges::none_of(*remarks, belongs)) {
    return forge_error(Kind::absent, "the review has no text, and GitHub lists no remark of it");
  }
  return event;
}

}  // namespace

ForgeResult<ForgeEvent> complete_review(const Rest& rest, ForgeEvent event) {
  if (event.comment) {
    return with_summary(rest, std::move(event));
  }
  if (event.review.value().state == "commented" && event.review->body.empty()) {
    return unless_empty(rest, std::move(event));
  }
  return event;
}

// GitHub refuses the whole review, and does not say for which remark, if one line is outside its
// own diff. That happens with a very large file, and after a force push.
ForgeResult<Done> post_review(const Rest& rest, const Subject& pull, const NewReview& review) {
  auto remarks = Json::array();
  for (const auto& remark : review.remarks) {
    remarks.push_back(on_lines(remark));
  }
  auto posted = post_text(rest, reviews_path(pull),
                          {{"event", "COMMENT"},
                           {"commit_id", review.commit},
                           {"body", review.summary},
                           {"comments", remarks}});
  if (posted || posted.error().kind != Kind::refused) {
    return posted;
  }
  return post_text(rest, reviews_path(pull),
                   {{"event", "COMMENT"}, {"body", summary_with_remarks(review)}});
}

// GitHub's own call for replies is not open to Apps. This one requires a commit and a path, though
// it ignores them in a reply.
ForgeResult<Done> post_reply(const Rest& rest, const Subject& pull, const Comment& remark,
                             const std::string& text) {
  const auto first = reading::parse_number<std::int64_t>(remark.place.value().thread);
  if (!first) {
    return forge_error(Kind::refused, "GitHub gave the thread an id that is no number");
  }
  const auto path = pull_path(pull.repository, pull.number);
  return rest.get(path, read_head).and_then([&](const PullHead& head) {
    return post_text(rest, path + "/comments",
                     {{"in_reply_to", *first},
                      {"body", text},
                      {"commit_id", head.commit},
                      {"path", remark.place.value().path}});
  });
}

}  // namespace troupe::forges::github
