#include "actors/loop/pass_verdict.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/json_members.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_blockers = 100;
constexpr std::size_t max_blocker_bytes = 4000;
constexpr std::string_view blockers_key = "blockers";
constexpr std::string_view blanks = " \t\r\n";

std::string_view trimmed(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

// Returns the length of the JSON object that `text` begins with, going by its braces. An object
// that is never closed takes all of the text.
std::size_t object_length(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (quoted && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else if (!quoted && text[at] == '{') {
      ++depth;
    } else if (!quoted && text[at] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

// A finding in the form of a review's remark keeps its place, as "PATH:LINE: BODY".
std::string finding_text(const Json& item) {
  const auto path = lenient::text_of(lenient::member(item, "path"));
  const auto body = lenient::text_of(lenient::member(item, "body"));
  const auto& line = lenient::member(item, "line");
  return path.empty() || body.empty() || !line.is_number_unsigned()
             ? as_words(item)
             : fmt::format("{}:{}: {}", path, to_text(line), body);
}

// Returns the verdict's `blockers` with the blocking remarks of its `comments`, or nothing if the
// object is neither a verdict nor a review.
std::optional<Json> findings_in(const Json& object) {
  const auto& blockers = lenient::member(object, "blockers");
  const auto& remarks = lenient::member(object, "comments");
  if (!blockers.is_array() && !(remarks.is_array() && object.contains("summary"))) {
    return std::nullopt;
  }
  auto findings = blockers.is_array() ? blockers : Json::array();
  std::ranges::copy_if(remarks, std::back_inserter(findings), [](const Json& remark) {
    return lenient::member(remark, "blocking") == true;
  });
  return std::make_optional(std::move(findings));
}

std::vector<std::string> blockers_in(const Json& list) {
  std::vector<std::string> blockers;
  for (const auto& item : list) {
    if (blockers.size() == max_blockers) {
      blockers.push_back(fmt::format("{} more are in the report", list.size() - max_blockers));
      break;
    }
    blockers.push_back(finding_text(item).substr(0, max_blocker_bytes));
  }
  return blockers;
}

// Says whether the text begins to list a blocker. A mere mention of the format does not count.
bool begins_a_list(std::string_view text) {
  for (auto at = text.find(blockers_key); at != std::string_view::npos;
       at = text.find(blockers_key, at + 1)) {
    auto rest = text.substr(at + blockers_key.size());
    const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
    rest = trimmed(rest.substr(is_quoted ? 1 : 0));
    if (!is_quoted || !rest.starts_with(':')) {
      continue;
    }
    rest = trimmed(rest.substr(1));
    rest = trimmed(rest.substr(rest.starts_with('[') ? 1 : 0));
    if (!rest.starts_with(']') && !rest.starts_with("...") && !rest.starts_with("…")) {
      return true;
    }
  }
  return false;
}

bool opens_with_a_blocker(std::string_view object) {
  const auto first = object.substr(0, object.find('{', 1));
  return begins_a_list(first) && first.find('[') != std::string_view::npos;
}

}  // namespace

std::optional<std::vector<std::string>> find_blockers(std::string_view report) {
  std::optional<std::vector<std::string>> last;
  std::size_t last_end = 0;
  // The search may read from each brace to the end, and a job wrote the text, so the work is
  // bounded.
  auto effort_left = std::ssize(report) * 16 + (1L << 20);
  for (auto at = report.find('{'); at != std::string_view::npos; at = report.find('{', at + 1)) {
    if (!trimmed(report.substr(at + 1)).starts_with('"')) {
      continue;
    }
    const auto candidate = report.substr(at, object_length(report.substr(at)));
    if (effort_left -= std::ssize(candidate); effort_left < 0) {
      return std::nullopt;
    }
    const auto object = parse_foreign(candidate);
    if (const auto list = findings_in(object)) {
      last = blockers_in(*list);
      last_end = at + candidate.size();
      at = last_end - 1;
    } else if (object.is_discarded() && opens_with_a_blocker(candidate)) {
      last.reset();  // What lies inside a broken verdict is only its text.
      at += candidate.size() - 1;
    }
  }
  // A clean example must not stand in for a real verdict that is torn or malformed.
  return last && last->empty() && begins_a_list(report.substr(last_end)) ? std::nullopt : last;
}

}  // namespace troupe
