#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// These types hold what a completed run left in its outbox.
namespace troupe {

constexpr std::size_t max_request_bytes = 4UL << 10;
constexpr std::size_t max_event_bytes = 64UL << 10;
constexpr std::size_t max_family_events = 16;
constexpr std::size_t max_action_bytes = 256UL << 10;
constexpr std::size_t max_family_actions = 100;

// At most this many files of each kind are read. The rest are only counted.
constexpr std::size_t max_outbox_files = 200;

struct OutboxFile {
  std::string name;
  // The bytes are read up to one past the limit of the file's kind. They are absent unless it is a
  // regular file that can be read.
  std::optional<std::string> bytes;
};

struct OutboxFiles {
  std::vector<OutboxFile> first;  // The files are in numeric order.
  std::size_t more = 0;
};

struct Outbox {
  bool readable = true;  // This is false if the job put something else in the folder's place.
  OutboxFiles requests;
  OutboxFiles events;
  OutboxFiles actions;
  std::vector<std::string> strays;   // These are a few of the names that are of no kind.
  std::set<std::string> open_flows;  // These flows allowed chaining before the family began.
  // This says why other flows that meant to allow it did not.
  std::map<std::string, std::string> flow_problems;
};

}  // namespace troupe
