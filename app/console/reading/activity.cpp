#include "app/console/reading/activity.hpp"

#include <algorithm>
#include <iterator>

#include "app/console/model/text.hpp"
#include "drivers/agents/protocols.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t max_entry_bytes = 2000;

std::string shortened(std::string_view text) {
  if (text.size() <= max_entry_bytes) {
    return std::string(text);
  }
  auto glyphs = widen(text.substr(0, max_entry_bytes));
  glyphs.back() = L'…';  // The cut may have split the last character.
  return narrow(glyphs);
}

Activity activity_of(std::string_view line) {
  const auto event = line.starts_with('{') ? parse_foreign(line) : Json();
  for (const auto& protocol : known_protocols()) {
    try {
      if (auto entries = event.is_object() ? protocol.activity_in(event) : std::nullopt) {
        return std::move(*entries);
      }
    } catch (const Json::exception&) {
      break;  // The line only looks like an agent's event.
    }
  }
  return {{ActivityEntry::Kind::printed, std::string(line)}};
}

}  // namespace

std::string read_tail(const std::filesystem::path& file, std::size_t limit) {
  std::error_code missing;
  const Fd fd = open_regular_file(std::filesystem::canonical(file, missing));
  // One byte more tells whether the first line is whole. In a shorter file, this fails.
  if (::lseek(fd.get(), -static_cast<off_t>(limit) - 1, SEEK_END) < 0) {
    return read_up_to(fd.get(), limit);
  }
  return std::string(tail_of(read_up_to(fd.get(), limit + 1), limit));
}

std::vector<ActivityEntry> activity_in(std::string_view log) {
  auto lines = lines_of(log);
  if (!log.ends_with('\n') && !lines.empty() && lines.back().starts_with("{\"")) {
    lines.pop_back();  // That event is still being written.
  }
  Activity backwards;
  for (auto line = lines.rbegin(); line != lines.rend() && backwards.size() < max_activity_entries;
       ++line) {
    auto entries = activity_of(*line);
    std::ranges::reverse(entries);
    for (const auto& [kind, text, call] : entries) {
      if (!text.empty()) {
        backwards.push_back({kind, shortened(text)});
      }
    }
  }
  return {std::make_move_iterator(backwards.rbegin()), std::make_move_iterator(backwards.rend())};
}

}  // namespace troupe::console
