#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>

#include "config/decisions.hpp"
#include "config/document/markdown.hpp"

namespace troupe {
namespace {

constexpr auto fillers = std::to_array<std::string_view>(
    {"a",    "an",     "and",     "are", "as",   "at", "be",  "by", "for",
     "from", "in",     "instead", "is",  "it",   "of", "on",  "or", "our",
     "s",    "should", "that",    "the", "this", "to", "use", "we", "with"});

// This stemmer is rough, but gives one stem for "cache", "caches", "cached" and "caching".
std::string stem_of(std::string word) {
  for (const std::string_view ending : {"s", "ing", "ed", "e", "i", "y"}) {
    if (word.size() >= ending.size() + 3 && word.ends_with(ending) && !word.ends_with("ss")) {
      word.resize(word.size() - ending.size());
    }
  }
  return word;
}

// Returns each word that is no filler, keyed by its stem.
std::map<std::string, std::string> keywords_of(std::string_view text) {
  std::map<std::string, std::string> keywords;
  for (const auto& word : reading::words_of(text)) {
    if (std::ranges::count(fillers, word) == 0) {
      keywords.emplace(stem_of(word), word);
    }
  }
  return keywords;
}

}  // namespace

std::vector<DecisionMatch> consult(const std::vector<Decision>& ledger, std::string_view idea) {
  const auto wanted = keywords_of(idea);
  std::vector<DecisionMatch> matches;
  for (const auto& decision : std::views::reverse(ledger)) {
    auto subject = decision.title;
    for (const auto& tag : decision.tags) {
      subject += ' ' + tag;
    }
    std::vector<std::string> shared;
    for (const auto& [stem, word] : keywords_of(subject)) {
      if (const auto found = wanted.find(stem); found != wanted.end()) {
        shared.push_back(found->second);
      }
    }
    if (!shared.empty()) {
      matches.push_back({decision, std::move(shared)});
    }
  }
  std::ranges::stable_sort(matches, std::greater{},
                           [](const DecisionMatch& match) { return match.words.size(); });
  return matches;
}

}  // namespace troupe
