#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// What a completed run left in its outbox.
namespace troupe {

constexpr std::size_t max_request_bytes = 4UL << 10;
constexpr std::size_t max_event_bytes = 64UL << 10;
constexpr std::size_t max_family_events = 16;

// Of each of the two kinds of file. The rest are only counted.
constexpr std::size_t max_outbox_files = 200;

struct OutboxFile {
  std::string name;
  // Up to one byte past the limit of its kind. None unless it is a regular file that can be read.
  std::optional<std::string> bytes;
};

struct OutboxFiles {
  std::vector<OutboxFile> first;  // In numeric order.
  std::size_t more = 0;
};

struct Outbox {
  bool readable = true;  // Not if the job put something else in the folder's place.
  OutboxFiles requests;
  OutboxFiles events;
  std::vector<std::string> strays;   // A few of the names that are of neither kind.
  std::set<std::string> open_flows;  // Those that allowed chaining before the family began.
  std::map<std::string, std::string> flow_problems;  // Why others that meant to did not.
};

}  // namespace troupe
