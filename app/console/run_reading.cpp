#include "app/console/run_reading.hpp"

#include <fmt/format.h>

#include "app/api/diff_client.hpp"
#include "app/api/transcript_json.hpp"
#include "drivers/http/url_encoding.hpp"

namespace troupe::console {
namespace {

// The screen lays out the whole diff for each frame.
constexpr std::size_t max_diff_bytes = 256UL << 10;

}  // namespace

Result<OpenedRun> open_run(ApiClient& node, const std::string& id) {
  return node.get("/v1/runs/" + http::url_encoded(id)).map([&](const View& view) {
    OpenedRun opened{read_run_details(view)};
    if (auto& report = opened.report; report && report->size() > max_output) {
      report->resize(max_output - 100);
      *report += "\n[`troupe show` has the rest]";
    }
    // The record is worth showing even while the node that has the steps is away.
    auto steps = node.get("/v1/runs/" + opened.run.id.text + "/transcript?tail=true")
                     .map(read_transcript_page);
    if (steps) {
      opened.activity = std::move(steps->steps);
      opened.errors = std::move(steps->errors);
    } else {
      opened.activity = {
          {ActivityEntry::Kind::error, "the steps cannot be read: " + steps.error().message}};
    }
    return opened;
  });
}

Result<RunDiff> open_diff(ApiClient& node, const std::string& id) {
  RunDiff diff{.run = id};
  return fetch_diff(node, id,
                    [&](const DiffPage& page, const std::string& text) {
                      diff.files = static_cast<std::int64_t>(page.total);
                      diff.is_final = page.final;
                      diff.text += text;
                      diff.is_cut = diff.text.size() > max_diff_bytes;
                      diff.text.resize(std::min(diff.text.size(), max_diff_bytes));
                      return !diff.is_cut;
                    })
      .map([&](Done) { return std::move(diff); });
}

}  // namespace troupe::console
