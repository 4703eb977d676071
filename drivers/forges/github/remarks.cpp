#include "drivers/forges/github/remarks.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/github/graphql.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::github {
namespace {

// Remarks are numbered apart from the other comments, so their ids need a prefix.
constexpr std::string_view remark_prefix = "review-";

// The pages go from the newest threads to the oldest, since only the newest remarks are kept.
constexpr std::string_view threads_query = R"(
query($owner: String!, $name: String!, $number: Int!, $before: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(last: 100, before: $before) {
        pageInfo { hasPreviousPage startCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
})";

constexpr std::string_view resolve_mutation = R"(
mutation($thread: ID!) {
  resolveReviewThread(input: {threadId: $thread}) { thread { isResolved } }
})";

struct ReviewThread {
  std::string node;          // GraphQL knows the thread by this id.
  std::string first_remark;  // This is the id of a Comment.
  bool is_resolved = false;
};

std::string remark_id(std::string_view number) {
  return fmt::format("{}{}", remark_prefix, number);
}

std::optional<int> line_number(const Field& line) {
  return line ? std::optional(static_cast<int>(line.number())) : std::nullopt;
}

ForgeResult<std::vector<ReviewThread>> list_threads(const Rest& rest, const Subject& pull) {
  auto variables = variables_for(pull);
  std::vector<ReviewThread> threads;
  bool has_more = true;
  const auto collect = [&](const Field& data) {
    const auto page = data["repository"]["pullRequest"]["reviewThreads"];
    for (const auto& thread : page["nodes"].list()) {
      for (const auto& first : thread["comments"]["nodes"].items()) {
        threads.push_back({thread["id"].text(), remark_id(first["fullDatabaseId"].id()),
                           thread["isResolved"].flag()});
      }
    }
    has_more = page["pageInfo"]["hasPreviousPage"].flag();
    variables["before"] = page["pageInfo"]["startCursor"].text_or_empty();
  };
  for (int pages = 0; has_more && pages < max_pages; ++pages) {
    if (const auto asked = ask_graphql(rest, threads_query, variables, collect); !asked) {
      return failure_of(asked);
    }
  }
  return threads;
}

}  // namespace

Comment read_remark(const Field& remark) {
  auto comment = read_comment(remark);
  const auto first = remark["in_reply_to_id"];
  const auto review = remark["pull_request_review_id"];
  auto& place = comment.place.emplace(
      RemarkPlace{.path = remark["path"].text_or_empty(),
                  .hunk = remark["diff_hunk"].text_or_empty(),
                  .thread = first ? first.id() : comment.id,
                  .review = review ? review.id() : "",
                  .is_on_old_side = remark["side"].text_or_empty() == "LEFT"});
  // A remark on a whole file comes with the line 1, and an outdated one has only its original.
  if (remark["subject_type"].text_or_empty() != "file") {
    const bool is_outdated = !remark["line"];
    place.line = line_number(remark[is_outdated ? "original_line" : "line"]).value_or(0);
    // A range that starts among deleted lines counts its two ends in different files.
    if (remark["start_side"].text_or_empty() == remark["side"].text_or_empty()) {
      place.start_line = line_number(remark[is_outdated ? "original_start_line" : "start_line"]);
    }
  }
  comment.id = remark_id(comment.id);
  return comment;
}

ForgeResult<std::vector<Comment>> list_remarks(const Rest& rest, const Subject& pull) {
  return rest.list(pull_path(pull.repository, pull.number) + "/comments?per_page=100", read_remark);
}

// Where GraphQL is refused or shut off, the remarks are still worth having, and count as open.
ForgeResult<std::vector<Comment>> with_resolutions(const Rest& rest, const Subject& pull,
                                                   std::vector<Comment> remarks) {
  if (remarks.empty()) {
    return remarks;
  }
  const auto threads = list_threads(rest, pull);
  if (!threads) {
    if (threads.error().kind == ForgeError::Kind::transient) {
      return failure_of(threads);
    }
    return remarks;
  }
  std::set<std::string> resolved;
  for (const auto& thread : *threads) {
    if (thread.is_resolved) {
      resolved.insert(thread.first_remark);
    }
  }
  for (auto& remark : remarks) {
    auto& place = remark.place.value();
    // Once a thread's first remark has been deleted, GraphQL names the next one.
    if (resolved.contains(remark.id)) {
      resolved.insert(remark_id(place.thread));
    }
    place.is_resolved = resolved.contains(remark_id(place.thread));
  }
  return remarks;
}

ForgeResult<bool> resolve_thread(const Rest& rest, const Subject& pull, const Comment& remark) {
  const auto threads = list_threads(rest, pull);
  if (!threads) {
    return failure_of(threads);
  }
  const auto thread = std::ranges::find_if(*threads, [&](const ReviewThread& one) {
    return one.first_remark == remark.id ||
           one.first_remark == remark_id(remark.place.value().thread);
  });
  if (thread == threads->end()) {
    return forge_error(ForgeError::Kind::absent, "the thread has been deleted");
  }
  bool is_resolved = thread->is_resolved;
  const auto note = [&](const Field& data) {
    is_resolved = data["resolveReviewThread"]["thread"]["isResolved"].flag();
  };
  return (is_resolved ? Done{}
                      : ask_graphql(rest, resolve_mutation, Json{{"thread", thread->node}}, note))
      .map([&](Done) { return is_resolved; });
}

}  // namespace troupe::forges::github
