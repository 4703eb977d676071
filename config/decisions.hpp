#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/problem.hpp"
#include "messages/names.hpp"

// DECISIONS.md lists what a project has settled, so that its reviews do not raise it again.
namespace troupe {

enum class DecisionStatus : std::uint8_t { accepted, rejected, superseded };

constexpr auto names(DecisionStatus /*tag*/) {
  using enum DecisionStatus;
  return name_table<DecisionStatus>(
      {{accepted, "accepted"}, {rejected, "rejected"}, {superseded, "superseded"}});
}

struct Decision {
  DecisionStatus status = DecisionStatus::accepted;
  std::string title;
  std::string id;  // The id is made from the title, where none is given.
  std::vector<std::string> tags;
  std::optional<std::string> date;
  std::optional<std::string> superseded_by;
  std::string body;
  int line = 0;
};

// `file` names the ledger in problems.
Loaded<std::vector<Decision>> parse_decisions(std::string_view bytes,
                                              const std::filesystem::path& file);

// Returns the same bytes, followed by exactly one more entry, whatever its texts hold.
Loaded<std::string> append_decision(std::string bytes, const std::filesystem::path& file,
                                    Decision decision);

std::vector<std::string> split_tags(std::string_view list);

struct DecisionMatch {
  Decision decision;
  std::vector<std::string> words;  // The idea shares these words with the title and the tags.
};

// The entry with the most shared words comes first. Of two with as many, the later one does.
std::vector<DecisionMatch> consult(const std::vector<Decision>& ledger, std::string_view idea);

}  // namespace troupe
