#include "drivers/forges/azure/threads.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/iterations.hpp"
#include "drivers/forges/azure/remark_anchors.hpp"
#include "drivers/forges/azure/text.hpp"
#include "drivers/forges/remark_bursts.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::azure {
namespace {

int line_of_position(const Field& position) {
  return position ? static_cast<int>(position["line"].number()) : 0;
}

// A selection of whole lines ends before the first character of the next one.
std::optional<RemarkPlace> read_place(const Field& thread) {
  const auto context = thread["threadContext"];
  const auto path = context["filePath"].text_or_empty();
  if (path.empty()) {
    return std::nullopt;
  }
  const bool is_left = context["leftFileStart"] && !context["rightFileStart"];
  const auto end = context[is_left ? "leftFileEnd" : "rightFileEnd"];
  const auto first = line_of_position(context[is_left ? "leftFileStart" : "rightFileStart"]);
  const auto after = line_of_position(end);
  const bool ends_between_lines = after > first && end["offset"] && end["offset"].number() <= 1;
  const auto last = ends_between_lines ? after - 1 : std::max(first, after);
  const auto status = thread["status"].text_or_empty();
  return RemarkPlace{.path = path.substr(path.starts_with('/') ? 1 : 0),
                     .line = last,
                     .start_line = first < last ? std::optional(first) : std::nullopt,
                     .thread = thread["id"].id(),
                     .is_resolved = status == "fixed" || status == "wontFix" ||
                                    status == "closed" || status == "byDesign",
                     .is_on_old_side = is_left};
}

Json new_comment(const std::string& text, int parent) {
  return {{"parentCommentId", parent}, {"content", to_azure(text)}, {"commentType", "text"}};
}

ForgeResult<std::string> post_thread(const Project& project, const Subject& pull, Json thread,
                                     const std::string& text) {
  thread["comments"] = Json::array({new_comment(text, 0)});
  return project.main.ask({"POST", project.path_of(pull, "/threads"), to_text(thread)},
                          [](const Field& answer) { return answer["id"].id() + ".1"; });
}

std::string thread_part(const std::string& id) {
  return "/threads/" + url_encoded(id.substr(0, id.find('.')));
}

}  // namespace

// A pull request's threads all come at once.
std::vector<Comment> read_threads(const Field& answer) {
  std::vector<Comment> comments;
  for (const auto& thread : answer["value"].items()) {
    for (const auto& comment : thread["comments"].items()) {
      if (!thread["isDeleted"].flag() && is_by_a_person(comment)) {
        comments.push_back(read_pull_comment(comment, thread["id"].id()));
        comments.back().place = read_place(thread);
      }
    }
  }
  return with_bursts_as_reviews(merged_by_time(std::move(comments), {}), remark_gap);
}

ForgeResult<std::vector<Comment>> pull_comments(const Project& project, const Subject& pull) {
  const auto path = project.path_of(pull, "/threads");
  auto comments = project.main.get(path, read_threads);
  const auto is_remark = [](const Comment& comment) { return comment.place.has_value(); };
  if (!comments || std::ranges::none_of(*comments, is_remark)) {
    return comments;
  }
  return list_iterations(project, pull).and_then([&](const std::vector<Iteration>& iterations) {
    if (iterations.size() < 2) {
      return std::move(comments);
    }
    return project.main.get(
        fmt::format("{}&$iteration={}&$baseIteration=0", path, iterations.back().id), read_threads);
  });
}

// The thread starts closed, since a branch policy may hold up a pull request for as long as a
// thread is active.
ForgeResult<std::string> start_thread(const Project& project, const Subject& pull,
                                      const std::string& text) {
  return post_thread(project, pull, {{"status", "closed"}}, text);
}

ForgeResult<std::string> edit_in_thread(const Project& project, const Subject& pull,
                                        const std::string& id, const std::string& text) {
  const auto part = thread_part(id) + "/comments/" + url_encoded(id.substr(id.rfind('.') + 1));
  return project.main
      .tell({"PATCH", project.path_of(pull, part), to_text(Json{{"content", to_azure(text)}})})
      .map([&](Done) { return id; });
}

ForgeResult<Done> reply_in_thread(const Project& project, const Subject& pull,
                                  const std::string& id, const std::string& text) {
  return project.main.tell({"POST", project.path_of(pull, thread_part(id) + "/comments"),
                            to_text(new_comment(text, 1))});
}

ForgeResult<Done> resolve_thread(const Project& project, const Subject& pull,
                                 const std::string& id) {
  return project.main.tell(
      {"PATCH", project.path_of(pull, thread_part(id)), to_text(Json{{"status", "fixed"}})});
}

ForgeResult<Done> post_review(const Project& project, const Subject& pull,
                              const NewReview& review) {
  auto anchors = anchors_of(project, pull, review);
  if (!anchors) {
    return failure_of(anchors);
  }
  for (std::size_t at = 0; at < anchors->size(); ++at) {
    auto& thread = (*anchors)[at];
    thread["status"] = "active";
    if (const auto id = post_thread(project, pull, std::move(thread), review.remarks[at].body);
        !id) {
      return failure_of(id);
    }
  }
  return start_thread(project, pull, review.summary).map([](const std::string& /*id*/) {
    return Done{};
  });
}

}  // namespace troupe::forges::azure
