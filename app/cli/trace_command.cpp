// Follows the messages that one actor handles.

#include <thread>

#include <fmt/core.h>

#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

constexpr auto poll_interval = std::chrono::milliseconds(100);

std::string entry_text(const View& entry) {
  auto line = fmt::format("{}  {}", entry.value("at", ""), entry.value("type", ""));
  for (const char* key : {"id", "run"}) {
    line += entry.at(key).is_null() ? "" : fmt::format("  {}={}", key, as_words(entry.at(key)));
  }
  return line;
}

void show_page(const Invocation& call, const View& page) {
  if (page.value("began", false)) {
    tell("entries were dropped: tracing was off while nobody read it");
  }
  if (const auto dropped = page.value("dropped", 0UL); dropped > 0) {
    tell(fmt::format("{} entries were dropped: they came faster than they were read", dropped));
  }
  std::string lines;
  for (const auto& entry : page.at("entries")) {
    lines += (call.json ? to_text(entry) : entry_text(entry)) + '\n';
  }
  print(lines);
}

}  // namespace

Outcome trace_actor(const Invocation& call, const std::string& name, const std::string& node) {
  auto own = running_node(call);
  const auto path = "/v1/actors/" + path_segment(name) + "/trace";
  auto page = own ? own->get(on_node(path, node)) : failure_of(own);
  if (page) {
    tell("tracing " + name + "; Ctrl-C ends it");
  }
  while (page) {
    std::this_thread::sleep_for(poll_interval);
    page = own->get(on_node(path + "?after=" + page->at("next").dump(), node));
    if (page) {
      show_page(call, *page);
    }
  }
  return failure_of(page);
}

}  // namespace troupe::cli
