#include "actors/publisher/review_plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "actors/publisher/markdown_parts.hpp"
#include "drivers/git/digest.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr std::string_view remark_mark_start = "<!-- troupe:remark:";

std::string short_digest(const std::string& text) {
  constexpr std::size_t digits = 16;
  return Digest(Digest::Algorithm::sha256).add(text).hex().substr(0, digits);
}

// A push moves lines, so a remark is known by its file and its words.
std::string key_of(const LineRemark& remark) {
  auto words = reading::lower_case(remark.body);
  std::erase_if(words, [](char c) { return c == ' ' || reading::is_control(c); });
  return short_digest(remark.path + '\0' + words);
}

std::string mark_of(const LineRemark& remark, const std::string& review) {
  return fmt::format("{}{}:{} -->", remark_mark_start, key_of(remark), review);
}

// Maps the key of each open remark to the review that it came with. A summary has the marks of the
// remarks in it, which nobody can resolve.
std::multimap<std::string, std::string> open_remarks(const std::vector<Comment>& posted) {
  std::multimap<std::string, std::string> open;
  for (const auto& comment : posted) {
    if (!comment.body.starts_with(forges::mark_start) ||
        (comment.place && comment.place->is_resolved)) {
      continue;
    }
    for (const auto line : reading::split(comment.body, '\n')) {
      if (line.starts_with(remark_mark_start)) {
        const auto words = line.substr(remark_mark_start.size());
        const auto parts = reading::split(words.substr(0, words.find(' ')), ':');
        open.emplace(parts.front(), parts.back());
      }
    }
  }
  return open;
}

std::string remark_text(const LineRemark& remark, const std::string& fence_language,
                        std::size_t room) {
  return prose(remark.body, room) +
         (remark.suggestion ? fenced(*remark.suggestion, fence_language) : "") +
         (remark.is_blocking ? "**This has to be fixed before a merge.**\n\n" : "");
}

// Forges take a range only within one hunk. A suggestion for lines that cannot all be marked would
// replace the wrong ones, so it is shown as plain code.
forges::NewRemark on_its_lines(const LineRemark& remark, const std::string& review,
                               const DiffLines& diff, const forges::Driver& forge) {
  const auto last = diff.find(remark.path, remark.line).value();
  const auto start = remark.start_line.value_or(remark.line);
  const auto first = diff.find(remark.path, start);
  const bool is_whole = first && first->hunk.data() == last.hunk.data();
  const auto language = forge.counts_suggested_lines
                            ? fmt::format("suggestion:-{}+0", remark.line - start)
                            : "suggestion";
  return {.path = remark.path,
          .old_path = std::string(last.old_path),
          .line = remark.line,
          .old_line = last.old_line,
          .start_line = is_whole ? remark.start_line : std::nullopt,
          .body = mark_of(remark, review) + '\n' +
                  remark_text(remark, is_whole ? language : "", forge.max_comment_bytes / 2)};
}

std::string in_summary(const LineRemark& remark, const std::string& review) {
  constexpr std::size_t room = 4UL << 10;
  return fmt::format(
      "{}\n{}\n{}", mark_of(remark, review),
      line_of("**In** ", fmt::format("{}, line {}:", as_code(remark.path), remark.line),
              PostedIn::markdown),
      remark_text(remark, "", room));
}

}  // namespace

forges::NewReview plan_review(const ReviewAction& review, const std::string& mark,
                              const DiffLines& diff, const std::vector<Comment>& posted,
                              const forges::Driver& forge) {
  constexpr std::size_t room_for_counts = 200;
  const auto id = short_digest(mark);
  auto open = open_remarks(posted);
  forges::NewReview plan{.summary = mark + '\n' +
                                    (reading::trim(review.summary).empty()
                                         ? "Troupe has reviewed this.\n\n"
                                         : prose(review.summary, forge.max_comment_bytes / 2))};
  int repeats = 0;
  int left_out = 0;
  for (const auto& remark : review.remarks) {
    if (const auto earlier = open.find(key_of(remark)); earlier != open.end()) {
      // A call that broke off may have posted some of this very review.
      repeats += earlier->second == id ? 0 : 1;
      open.erase(earlier);
    } else if (diff.find(remark.path, remark.line)) {
      plan.remarks.push_back(on_its_lines(remark, id, diff, forge));
    } else if (const auto text = in_summary(remark, id);
               plan.summary.size() + text.size() + room_for_counts <= forge.max_comment_bytes) {
      plan.summary += text;
    } else {
      ++left_out;
    }
  }
  if (repeats > 0) {
    plan.summary += fmt::format("Earlier remarks that still hold: {}.\n\n", repeats);
  }
  if (left_out > 0) {
    plan.summary += fmt::format("Remarks for which there is no room here: {}.\n\n", left_out);
  }
  return plan;
}

ReviewAction review_from(const LoopRecord& loop) {
  ReviewAction review{"Troupe's reviewers have found these faults in its work."};
  std::set<std::string> seen;
  for (const auto& outcome : loop.outcomes) {
    for (const auto& finding : outcome.blockers) {
      const auto end = finding.find(": ");
      const auto colon =
          end == std::string::npos || end == 0 ? std::string::npos : finding.rfind(':', end - 1);
      const auto line =
          colon == std::string::npos
              ? std::nullopt
              : reading::parse_number<int>(finding.substr(colon + 1, end - colon - 1));
      if (line > 0 && seen.insert(finding).second) {
        review.remarks.push_back({.path = finding.substr(0, colon),
                                  .line = *line,
                                  .body = finding.substr(end + 2),
                                  .is_blocking = loop.state == LoopState::blocked});
      }
    }
  }
  return review;
}

}  // namespace troupe
