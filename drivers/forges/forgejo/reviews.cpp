#include "drivers/forges/forgejo/reviews.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::forgejo {
namespace {

// Each review's remarks take a call of their own.
constexpr std::size_t max_read_reviews = 200;

// Past the end of such a list, a page is null or empty.
std::optional<std::string> next_by_number(const Call& call, const http::WebResponse& /*page*/) {
  const auto number = std::stoi(call.path.substr(call.path.rfind('=') + 1));
  return fmt::format("limit=50&page={}", std::max(number, 1) + 1);
}

std::string reviews_path(const Subject& pull) {
  return github::pull_path(pull.repository, pull.number) + "/reviews";
}

struct ListedReview {
  std::string id;
  bool is_pending = false;
  Review whole;
};

ForgeResult<std::vector<ListedReview>> reviews_with_remarks(const Rest& rest, const Subject& pull) {
  return paged_by_number(rest).first_of<ListedReview>(
      reviews_path(pull) + "?limit=50&page=1", SIZE_MAX, [](const Field& review) {
        return review["comments_count"].number() == 0
                   ? std::nullopt
                   : std::optional(ListedReview{review["id"].id(),
                                                review["state"].text() == "PENDING",
                                                github::read_listed_review(review)});
      });
}

Comment read_remark(const Field& remark) {
  auto comment = github::read_comment(remark);
  const auto new_line = static_cast<int>(remark["position"].number());
  auto& place = comment.place.emplace(RemarkPlace{
      .path = remark["path"].text(),
      .line = new_line > 0 ? new_line : static_cast<int>(remark["original_position"].number()),
      .hunk = remark["diff_hunk"].text_or_empty(),
      .review = remark["pull_request_review_id"].id(),
      .is_resolved = static_cast<bool>(remark["resolver"]),
      .is_on_old_side = new_line == 0});
  place.thread = remark["commit_id"].text_or_empty();  // `into_conversations` replaces this.
  return comment;
}

// The remarks on one line are a conversation, and only its first is marked as resolved. Once a
// commit has changed the line of a resolved one, a remark there begins another.
std::vector<Comment> into_conversations(std::vector<Comment> oldest_first) {
  struct Conversation {
    std::string id;
    std::string commit;
    bool is_resolved = false;
  };
  std::map<std::tuple<std::string, int, bool>, Conversation> latest;
  for (auto& remark : oldest_first) {
    auto& place = remark.place.value();
    auto& talk = latest[{place.path, place.line, place.is_on_old_side}];
    if (talk.id.empty() || (talk.is_resolved && talk.commit != place.thread)) {
      talk = {remark.id, place.thread};
    }
    place.is_resolved = talk.is_resolved = talk.is_resolved || place.is_resolved;
    place.thread = talk.id;
  }
  return oldest_first;
}

ForgeResult<std::vector<Comment>> remarks_of(const Rest& rest, const Subject& pull,
                                             const ListedReview& review) {
  // The forge files a reply under the review that it answers, though it is no part of that.
  const auto read = [&](const Field& listed) {
    auto remark = read_remark(listed);
    if (remark.author.id != review.whole.author.id ||
        parse_time(remark.created_at) > parse_time(review.whole.submitted_at)) {
      remark.place.value().review.clear();
    }
    return remark;
  };
  return rest.list(fmt::format("{}/{}/comments", reviews_path(pull), review.id), read);
}

// The forge adds new remarks to the account's pending review, and submits them all. So what a call
// that broke off has left there is deleted first. With a lent token, a person's unsent remarks
// may be there, which must be neither lost nor sent.
ForgeResult<Done> delete_own_pending_reviews(const Rest& rest, const Subject& pull) {
  const auto is_own = [](const Comment& remark) { return remark.body.starts_with(mark_start); };
  return reviews_with_remarks(rest, pull).and_then([&](const std::vector<ListedReview>& reviews) {
    ForgeResult<Done> outcome = Done{};
    for (const auto& review : reviews) {
      if (outcome && review.is_pending) {
        outcome = remarks_of(rest, pull, review).and_then([&](const auto& remarks) {
          return std::ranges::all_of(remarks, is_own)
                     ? rest.tell({"DELETE", reviews_path(pull) + '/' + review.id})
                     : forge_error(
                           ForgeError::Kind::refused,
                           "the token's account has a pending review here, which this would "
                           "publish; submit or delete that first");
        });
      }
    }
    return outcome;
  });
}

ForgeResult<Done> submit(const Rest& rest, const Subject& pull, Json review) {
  review["event"] = "COMMENT";
  return delete_own_pending_reviews(rest, pull).and_then([&](Done) {
    return rest.tell({"POST", reviews_path(pull), to_text(review)});
  });
}

}  // namespace

Rest paged_by_number(Rest rest) {
  rest.next_page = next_by_number;
  return rest;
}

ForgeResult<std::vector<Review>> list_reviews(const Rest& rest, const Subject& pull) {
  return github::submitted_reviews(paged_by_number(rest), reviews_path(pull) + "?limit=50&page=1");
}

ForgeResult<std::vector<Comment>> list_remarks(const Rest& rest, const Subject& pull) {
  auto reviews = reviews_with_remarks(rest, pull);
  if (!reviews) {
    return failure_of(reviews);
  }
  std::erase_if(*reviews, [](const ListedReview& review) { return review.is_pending; });
  std::vector<Comment> all;
  for (const auto& review : std::span(*reviews).last(std::min(reviews->size(), max_read_reviews))) {
    auto remarks = remarks_of(rest, pull, review);
    if (!remarks) {
      return remarks;
    }
    std::ranges::move(*remarks, std::back_inserter(all));
  }
  std::ranges::sort(all, {},
                    [](const Comment& remark) { return std::pair(remark.id.size(), remark.id); });
  return into_conversations(std::move(all));
}

// A remark cannot span lines here, so it stands on its last.
ForgeResult<Done> post_review(const Rest& rest, const Subject& pull, const NewReview& review) {
  auto remarks = Json::array();
  for (const auto& remark : review.remarks) {
    const auto span = remark.start_line
                          ? fmt::format("\n\n(Lines {} to {}.)", *remark.start_line, remark.line)
                          : "";
    remarks.push_back(
        {{"path", remark.path}, {"new_position", remark.line}, {"body", remark.body + span}});
  }
  return submit(rest, pull,
                {{"commit_id", review.commit}, {"body", review.summary}, {"comments", remarks}});
}

// There is no call for a reply, but a remark on the same line joins the conversation.
ForgeResult<Done> post_reply(const Rest& rest, const Subject& pull, const Comment& remark,
                             const std::string& text) {
  const auto& place = remark.place.value();
  const Json reply{{"path", place.path},
                   {place.is_on_old_side ? "old_position" : "new_position", place.line},
                   {"body", text}};
  return submit(rest, pull, {{"comments", Json::array({reply})}});
}

// This call came with Gitea 1.26.
ForgeResult<bool> resolve_remark(const Rest& rest, const Subject& pull, const Comment& remark) {
  const Call call{"POST", fmt::format("{}/pulls/comments/{}/resolve",
                                      github::path_of(pull.repository), url_encoded(remark.id))};
  return rest.send(call).and_then([&](const http::WebResponse& answer) -> ForgeResult<bool> {
    if (answer.status / 100 == 2 || answer.status == 404 || answer.status == 405) {
      return answer.status / 100 == 2;
    }
    return tl::unexpected(rest.error_of(call, answer));
  });
}

}  // namespace troupe::forges::forgejo
