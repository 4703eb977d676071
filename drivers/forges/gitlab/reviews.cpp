#include "drivers/forges/gitlab/reviews.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "drivers/forges/gitlab/discussions.hpp"
#include "drivers/forges/gitlab/paths.hpp"
#include "drivers/forges/gitlab/quick_actions.hpp"
#include "drivers/git/diff_lines.hpp"
#include "drivers/git/digest.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

// A version of a merge request is the diff from `base` to `head`. `start` was the target branch's
// tip at the time.
struct DiffVersion {
  std::string base;
  std::string start;
  std::string head;
};

using HunksByPath = std::map<std::string, std::string>;

// GitLab makes a version some moments after each push, and none for a commit that a quick second
// push has replaced.
ForgeResult<bool> is_version_due(const Rest& rest, const Subject& pull, const std::string& commit) {
  const auto branch_path = [](const Field& request) {
    const auto source = request["source_project_id"];
    return source && request["state"].text() == "opened"
               ? fmt::format("{}/repository/branches/{}",
                             path_of(RepositoryRef{.locator = source.id()}),
                             url_encoded(request["source_branch"].text()))
               : "";
  };
  return rest.get(path_of(pull), branch_path).and_then([&](const std::string& path) {
    const auto is_tip = [&](const Field& branch) {
      return branch["commit"]["id"].text() == commit;
    };
    const auto due = path.empty() ? ForgeResult<bool>(false) : rest.get(path, is_tip);
    return due || due.error().kind == ForgeError::Kind::transient ? due : ForgeResult<bool>(false);
  });
}

// GitLab also takes commits that are no version, and moves such a remark to the latest one.
ForgeResult<DiffVersion> version_for(const Rest& rest, const Subject& pull,
                                     const NewReview& review) {
  const auto versions = rest.first_of<DiffVersion>(
      path_of(pull) + "/versions?per_page=100", 1, [&](const Field& version) {
        DiffVersion read{version["base_commit_sha"].text_or_empty(),
                         version["start_commit_sha"].text_or_empty(),
                         version["head_commit_sha"].text_or_empty()};
        return read.head == review.commit ? std::optional(std::move(read)) : std::nullopt;
      });
  if (!versions) {
    return failure_of(versions);
  }
  const DiffVersion own{review.base_commit, review.base_commit, review.commit};
  if (!versions->empty()) {
    return versions->front().base == own.base ? versions->front() : own;
  }
  return is_version_due(rest, pull, review.commit)
      .and_then([&](bool is_due) -> ForgeResult<DiffVersion> {
        if (is_due) {
          return forge_error(ForgeError::Kind::transient, "the forge has not yet made the diff");
        }
        return own;
      });
}

// Only a range needs these, and a remark can do without its range.
ForgeResult<HunksByPath> hunks_for(const Rest& rest, const Subject& pull, const NewReview& review) {
  const auto has_range = [](const NewRemark& remark) { return remark.start_line.has_value(); };
  if (std::ranges::none_of(review.remarks, has_range)) {
    return HunksByPath();
  }
  const auto path =
      fmt::format("{}/repository/compare?from={}&to={}&straight=true", path_of(pull.repository),
                  url_encoded(review.base_commit), url_encoded(review.commit));
  const auto hunks = rest.get(path, [](const Field& comparison) {
    HunksByPath read;
    for (const auto& file : comparison["diffs"].items()) {
      read[file["new_path"].text()] = file["diff"].text_or_empty();
    }
    return read;
  });
  return hunks || hunks.error().retry_after ? hunks : HunksByPath();
}

// The code of an added line has the number of the old file's next line.
int next_old_line(std::string_view hunk) {
  constexpr std::string_view header_start = "@@ -";
  int number = 0;
  std::from_chars(hunk.begin() + std::min(header_start.size(), hunk.size()), hunk.end(), number);
  for (const auto line : reading::split(hunk, '\n')) {
    number += line.starts_with(' ') || line.starts_with('-') ? 1 : 0;
  }
  return number;
}

Json range_end(const std::string& path, int number, const DiffLines::Line& line) {
  const auto code = fmt::format("{}_{}_{}", Digest(Digest::Algorithm::sha1).add(path).hex(),
                                line.old_line.value_or(next_old_line(line.hunk)), number);
  Json end{{"line_code", code}, {"type", line.old_line ? "old" : "new"}, {"new_line", number}};
  if (line.old_line) {
    end["old_line"] = *line.old_line;
  }
  return end;
}

std::optional<Json> line_range(const NewRemark& remark, const HunksByPath& hunks) {
  const auto file = hunks.find(remark.path);
  if (!remark.start_line || file == hunks.end()) {
    return std::nullopt;
  }
  const auto text = fmt::format("+++ b/{}\n{}", remark.path, file->second);
  const DiffLines diff(text);
  const auto first = diff.find(remark.path, *remark.start_line);
  const auto last = diff.find(remark.path, remark.line);
  if (!first || !last) {
    return std::nullopt;
  }
  return std::make_optional(Json{{"start", range_end(remark.path, *remark.start_line, *first)},
                                 {"end", range_end(remark.path, remark.line, *last)}});
}

Json position_of(const NewRemark& remark, const DiffVersion& version) {
  Json position{{"position_type", "text"},     {"base_sha", version.base},
                {"start_sha", version.start},  {"head_sha", version.head},
                {"old_path", remark.old_path}, {"new_path", remark.path},
                {"new_line", remark.line}};
  if (remark.old_line) {
    position["old_line"] = *remark.old_line;
  }
  return position;
}

// A job chooses its files' names, so nothing in one may end the code that it is shown in.
std::string with_place_in_words(const NewRemark& remark) {
  auto path = remark.path;
  std::ranges::replace_if(path, [](char c) { return c == '`' || reading::is_control(c); }, '?');
  return fmt::format("{}\n\n(In `{}`, line {}.)", reading::trim(remark.body), path, remark.line);
}

// Returns the ways to post a remark, the best first. Older versions refuse a range with numbers,
// and every version refuses a line of a file whose diff it finds too large.
std::vector<Json> forms_of(const NewRemark& remark, const DiffVersion& version,
                           const HunksByPath& hunks) {
  const Json on_line{{"body", without_quick_actions(remark.body)},
                     {"position", position_of(remark, version)}};
  std::vector<Json> forms;
  if (const auto range = line_range(remark, hunks)) {
    forms.emplace_back(on_line)["position"]["line_range"] = *range;
  }
  forms.push_back(on_line);
  forms.push_back(Json{{"body", without_quick_actions(with_place_in_words(remark))}});
  return forms;
}

ForgeResult<Done> start_discussion(const Rest& rest, const Subject& pull,
                                   const std::vector<Json>& forms) {
  ForgeResult<Done> posted = Done{};
  for (const auto& form : forms) {
    posted = rest.tell({"POST", path_of(pull) + "/discussions", to_text(form)});
    if (posted || posted.error().kind != ForgeError::Kind::refused) {
      break;
    }
  }
  return posted;
}

ForgeResult<Done> post_remarks(const Rest& rest, const Subject& pull, const NewReview& review) {
  return version_for(rest, pull, review).and_then([&](const DiffVersion& version) {
    return hunks_for(rest, pull, review).and_then([&](const HunksByPath& hunks) {
      ForgeResult<Done> posted = Done{};
      for (const auto& remark : review.remarks) {
        posted = posted ? start_discussion(rest, pull, forms_of(remark, version, hunks)) : posted;
      }
      return posted;
    });
  });
}

}  // namespace

ForgeResult<Done> post_review(const Rest& rest, const Subject& pull, const NewReview& review) {
  return (review.remarks.empty() ? Done{} : post_remarks(rest, pull, review))
      .and_then([&](Done) { return post_note(rest, pull, review.summary); })
      .map([](const std::string& /*id*/) { return Done{}; });
}

}  // namespace troupe::forges::gitlab
