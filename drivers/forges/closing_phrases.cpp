#include "drivers/forges/closing_phrases.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "messages/text/strings.hpp"

namespace troupe::forges {
namespace {

using reading::is_digit;
using reading::is_letter;

// The bound keeps the search linear in a text that is one long word.
constexpr std::size_t max_reference_bytes = 2048;

// GitLab knows all of these words. GitHub and Gitea lack "implement" and the forms in -ing, and
// Azure DevOps has only those of "fix".
constexpr auto closing_words = std::to_array<std::string_view>(
    {"close", "closes", "closed", "closing", "fix", "fixes", "fixed", "fixing", "resolve",
     "resolves", "resolved", "resolving", "implement", "implements", "implemented",
     "implementing"});

constexpr auto final_states =
    std::to_array<std::string_view>({"done", "complete", "completes", "completed", "removed"});

constexpr auto before_number_in_url = std::to_array<std::string_view>(
    {"/issues/", "/issues/incident/", "/work_items/", "/pull/", "/pulls/"});

// Gitea ignores case by Unicode's rules, under which this letter is an s.
constexpr std::string_view long_s = "\u017f";

// Reads a text in lower case from left to right.
class Scanner {
 public:
  Scanner(std::string_view text, TextKind kind) : text_(reading::lower_case(text)), kind_(kind) {}

  std::vector<ClosedIssue> run() && {
    while (at_ < text_.size()) {
      const auto word = take_word();
      const auto after_word = at_;
      if (word.empty()) {
        ++at_;
      } else if (closes(word) && after_word >= list_end_) {
        take_list();
        list_end_ = at_;
        at_ = after_word;
      }
    }
    return std::move(found_);
  }

 private:
  bool closes(std::string_view word) const {
    return std::ranges::count(closing_words, word) > 0 ||
           (kind_ == TextKind::pull_body && std::ranges::count(final_states, word) > 0);
  }

  std::string_view rest() const { return std::string_view(text_).substr(at_, max_reference_bytes); }

  bool take(std::string_view start) {
    const bool is_there = rest().starts_with(start);
    at_ += is_there ? start.size() : 0;
    return is_there;
  }

  void skip(std::string_view characters) {
    at_ = std::min(text_.size(), text_.find_first_not_of(characters, at_));
  }

  // A phrase may be wrapped, but it does not reach into the next paragraph.
  void skip_spaces() {
    skip(" \t\r");
    take("\n");
    skip(" \t");
  }

  std::string take_word() {
    std::string word;
    while (at_ < text_.size()) {
      if (take(long_s)) {
        word += 's';
      } else if (is_letter(text_[at_]) || is_digit(text_[at_])) {
        word += text_[at_++];
      } else {
        break;
      }
    }
    return word;
  }

  // GitLab closes a whole list, such as "issues #1, #2 and group/project#3".
  void take_list() {
    take(":");
    skip_spaces();
    for (auto end = at_;; end = at_) {
      skip(" ,");
      take("and ");
      skip(" ");
      if (take("issues ") || take("issue ")) {
        skip(" ");
      }
      if (!take_url() && !take_short_reference() && !take_bracketed() && !take_tracker_key()) {
        at_ = end;
        return;
      }
    }
  }

  bool has_digit_at(std::size_t at) const { return at < text_.size() && is_digit(text_[at]); }

  void take_number(std::size_t start, bool is_local) {
    const auto digits = at_;
    skip("0123456789");
    const auto number = std::string_view(text_).substr(digits, at_ - digits);
    found_.push_back({start, digits, false,
                      is_local ? reading::parse_number<std::int64_t>(number) : std::nullopt});
  }

  // Any URL continues one of GitLab's lists, also one that names no issue.
  bool take_url() {
    if (!rest().starts_with("http://") && !rest().starts_with("https://")) {
      return false;
    }
    const auto url = std::string_view(text_).substr(at_, text_.find_first_of(" \t\r\n", at_) - at_);
    std::size_t item = 0;
    for (std::size_t at = 1; at < url.size(); ++at) {
      const auto before = url.substr(0, at);
      item = before.ends_with(',') ? at : item;
      const auto precedes = [&](std::string_view part) { return before.ends_with(part); };
      if (is_digit(url[at]) &&
          (std::ranges::any_of(before_number_in_url, precedes) || before.ends_with('#'))) {
        found_.push_back({at_ + item, at_ + at, !before.ends_with('#'), std::nullopt});
      }
    }
    at_ += url.size();
    return true;
  }

  // Takes #7, project#7, group/project#7, AB#7, Gitea's !7, GitHub's GH-7 and GitLab's GL-7.
  bool take_short_reference() {
    const auto start = at_;
    if ((rest().starts_with("gh-") || rest().starts_with("gl-")) && has_digit_at(at_ + 3)) {
      at_ += 3;
      take_number(start, true);
      return true;
    }
    const auto sign = rest().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-/");
    if (sign == std::string_view::npos || (rest()[sign] != '#' && rest()[sign] != '!') ||
        !has_digit_at(at_ + sign + 1)) {
      return false;
    }
    const bool is_local = rest().starts_with('#');
    at_ += sign + 1;
    take_number(start, is_local);
    return true;
  }

  // Takes GitLab's [issue:7] and [work_item:group/project/7].
  bool take_bracketed() {
    const auto end = rest().find(']');
    if ((!rest().starts_with("[issue:") && !rest().starts_with("[work_item:")) ||
        end == std::string_view::npos) {
      return false;
    }
    const auto digits = rest().find_last_of(":/", end) + 1;
    if (!has_digit_at(at_ + digits)) {
      return false;
    }
    const auto start = at_;
    const bool is_local = rest()[digits - 1] == ':';
    at_ += digits;
    take_number(start, is_local);
    take("]");
    return true;
  }

  // A key such as ABC-7 continues one of GitLab's lists. The key itself is not reported, because
  // it names no issue of the forge, and "Fix UTF-8" looks the same.
  bool take_tracker_key() {
    const auto dash = rest().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
    if (dash == std::string_view::npos || dash < 2 || rest()[dash] != '-' ||
        !has_digit_at(at_ + dash + 1)) {
      return false;
    }
    at_ += dash + 1;
    skip("0123456789");
    return true;
  }

  std::string text_;
  TextKind kind_;
  std::size_t at_ = 0;
  std::size_t list_end_ = 0;  // A closing word at the very end of a list's URL begins another list.
  std::vector<ClosedIssue> found_;
};

}  // namespace

std::vector<ClosedIssue> issues_closed_by(std::string_view text, TextKind kind) {
  return Scanner(text, kind).run();
}

}  // namespace troupe::forges
