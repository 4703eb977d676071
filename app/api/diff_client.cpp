#include "app/api/diff_client.hpp"

#include <fmt/core.h>

#include "app/api/diff_json.hpp"
#include "drivers/http/url_encoding.hpp"

namespace troupe {

Result<Done> fetch_diff(ApiClient& node, const std::string& run, const TakeDiffPage& take) {
  bool after_withheld = false;
  for (std::optional<std::string> after = ""; after;) {
    const auto page =
        node.get(fmt::format("/v1/runs/{}/diff?after={}&limit={}", http::url_encoded(run),
                             http::url_encoded(*after), max_diff_page_files))
            .map(read_diff);
    if (!page) {
      return failure_of(page);
    }
    after = take(*page, diff_text(*page, after_withheld)) ? page->next : std::nullopt;
    after_withheld = !page->files.empty() && page->files.back().withheld;
  }
  return Done{};
}

}  // namespace troupe
