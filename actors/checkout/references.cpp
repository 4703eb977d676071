#include "actors/checkout/references.hpp"

#include <charconv>
#include <ranges>
#include <set>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "drivers/forges/closing_phrases.hpp"

namespace troupe {
namespace {

class LinkFinder {
 public:
  // A listed file is also named in the text, often under another form of its address.
  void add(const std::string& text, const std::vector<std::string>& listed) {
    for (const auto& address : listed) {
      add_link({address, true});
    }
    std::vector<std::string> words;
    boost::split(words, text, boost::is_any_of(" \t\r\n()<>\"'"), boost::token_compress_on);
    for (auto& word : words) {
      if (word.find("attachments/") != std::string::npos ||
          word.find("/uploads/") != std::string::npos ||
          word.find("/assets/") != std::string::npos ||
          word.find("githubusercontent.com/") != std::string::npos) {
        add_link({std::move(word)});
      }
    }
  }

  void add(const std::optional<Item>& item, const std::vector<Comment>& thread) {
    if (item) {
      add(item->body, item->attachments);
    }
    for (const auto& comment : std::views::reverse(thread)) {
      add(comment.body, comment.attachments);
    }
  }

  std::vector<Link> links;

 private:
  void add_link(Link link) {
    const auto& address = link.address;
    if (seen_.insert(address.substr(address.rfind('/', address.rfind('/') - 1) + 1)).second) {
      links.push_back(std::move(link));
    }
  }

  std::set<std::string> seen_;  // An address is known by its last two segments.
};

}  // namespace

std::optional<std::int64_t> issue_named_in(std::string_view body) {
  for (const auto& closed : forges::issues_closed_by(body, forges::TextKind::pull_body)) {
    if (closed.local_number) {
      return closed.local_number;
    }
  }
  for (const std::string_view words : {"Part of #", "Part of work item "}) {
    if (const auto at = body.find(words); at != std::string_view::npos) {
      std::int64_t number = 0;
      std::from_chars(body.begin() + at + words.size(), body.end(), number);
      return number > 0 ? std::optional(number) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::vector<Link> links_in(const ForgeFacts& facts) {
  LinkFinder finder;
  finder.add(facts.subject, facts.thread.value_or(std::vector<Comment>()));
  for (const auto& review : facts.reviews) {
    finder.add(review.body, std::vector<std::string>());
  }
  finder.add(facts.issue, facts.issue_thread);
  return std::move(finder.links);
}

std::optional<std::string_view> image_ending(std::string_view bytes) {
  constexpr std::size_t riff_header = 8;
  if (bytes.starts_with("\x89PNG")) {
    return "png";
  }
  if (bytes.starts_with("\xFF\xD8\xFF")) {
    return "jpg";
  }
  if (bytes.starts_with("GIF8")) {
    return "gif";
  }
  const bool is_webp = bytes.starts_with("RIFF") && bytes.find("WEBP") == riff_header;
  return is_webp ? std::optional<std::string_view>("webp") : std::nullopt;
}

}  // namespace troupe
