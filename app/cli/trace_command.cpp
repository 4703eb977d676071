// `troupe actors trace` follows the messages that one actor handles.

#include <thread>

#include <fmt/core.h>

#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/node_text.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

constexpr auto poll_interval = std::chrono::milliseconds(100);

void show_page(const Invocation& call, const TracePage& page) {
  if (page.began) {
    tell("entries were dropped: tracing was off while nobody read it");
  }
  if (page.dropped > 0) {
    tell(
        fmt::format("{} entries were dropped: they came faster than they were read", page.dropped));
  }
  std::string lines;
  for (const auto& entry : page.entries) {
    lines += (call.json ? to_text(trace_entry_view(entry)) : trace_entry_text(entry)) + '\n';
  }
  print(lines);
}

}  // namespace

Outcome trace_actor(const Invocation& call, const std::string& name, const std::string& node) {
  auto own = running_node(call);
  const auto path = "/v1/actors/" + http::url_encoded(name) + "/trace";
  auto page = own ? own->get(on_node(path, node)).map(read_trace) : failure_of(own);
  if (page) {
    tell("tracing " + name + "; Ctrl-C ends it");
  }
  while (page) {
    std::this_thread::sleep_for(poll_interval);
    page = own->get(on_node(path + "?after=" + std::to_string(page->next), node)).map(read_trace);
    if (page) {
      show_page(call, *page);
    }
  }
  return failure_of(page);
}

}  // namespace troupe::cli
