#include "actors/publisher/review_plan.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "actors/publisher/markdown_parts.hpp"
#include "drivers/git/digest.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr std::string_view remark_mark_start = "<!-- troupe:remark:";

// A push moves lines, so a remark is known by its file and its words.
std::string mark_of(const LineRemark& remark) {
  constexpr std::size_t digits = 16;
  auto words = reading::lower_case(remark.body);
  std::erase_if(words, [](char c) { return c == ' ' || reading::is_control(c); });
  return fmt::format(
      "{}{} -->", remark_mark_start,
      Digest(Digest::Algorithm::sha256).add(remark.path + '\0' + words).hex().substr(0, digits));
}

// A summary has the marks of the remarks in it, which nobody can resolve.
std::multiset<std::string> open_marks(const std::vector<Comment>& posted) {
  std::multiset<std::string> marks;
  for (const auto& comment : posted) {
    if (!comment.body.starts_with(forges::mark_start) ||
        (comment.place && comment.place->is_resolved)) {
      continue;
    }
    for (const auto line : reading::split(comment.body, '\n')) {
      if (line.starts_with(remark_mark_start)) {
        marks.emplace(reading::trim(line));
      }
    }
  }
  return marks;
}

std::string remark_text(const LineRemark& remark, const std::string& fence_language,
                        std::size_t room) {
  return prose(remark.body, room) +
         (remark.suggestion ? fenced(*remark.suggestion, fence_language) : "") +
         (remark.is_blocking ? "**This has to be fixed before a merge.**\n\n" : "");
}

// Forges take a range only within one hunk. A suggestion for lines that cannot all be marked would
// replace the wrong ones, so it is shown as plain code.
forges::NewRemark on_its_lines(const LineRemark& remark, const DiffLines& diff,
                               const forges::Driver& forge) {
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
          .body = mark_of(remark) + '\n' +
                  remark_text(remark, is_whole ? language : "", forge.max_comment_bytes / 2)};
}

std::string in_summary(const LineRemark& remark) {
  constexpr std::size_t room = 4UL << 10;
  return fmt::format(
      "{}\n{}\n{}", mark_of(remark),
      line_of("**In** ", fmt::format("{}, line {}:", as_code(remark.path), remark.line),
              PostedIn::markdown),
      remark_text(remark, "", room));
}

}  // namespace

forges::NewReview plan_review(const ReviewAction& review, const std::string& mark,
                              const DiffLines& diff, const std::vector<Comment>& posted,
                              const forges::Driver& forge) {
  constexpr std::size_t room_for_counts = 200;
  auto open = open_marks(posted);
  forges::NewReview plan{.summary = mark + '\n' +
                                    (reading::trim(review.summary).empty()
                                         ? "Troupe has reviewed this.\n\n"
                                         : prose(review.summary, forge.max_comment_bytes / 2))};
  int repeats = 0;
  int left_out = 0;
  for (const auto& remark : review.remarks) {
    if (const auto earlier = open.find(mark_of(remark)); earlier != open.end()) {
      open.erase(earlier);
      ++repeats;
    } else if (diff.find(remark.path, remark.line)) {
      plan.remarks.push_back(on_its_lines(remark, diff, forge));
    } else if (const auto text = in_summary(remark);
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
