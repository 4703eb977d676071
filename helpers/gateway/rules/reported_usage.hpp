#pragma once

#include <cstdint>
#include <string_view>

#include "helpers/gateway/rules/pricing.hpp"
#include "messages/metering.hpp"

namespace troupe::gateway {

// This class collects what the `usage` objects of a reply state, under any API's names. Input is
// counted as the API counts it, which for OpenAI's includes the cached tokens.
class ReportedUsage {
 public:
  // Takes one value, by its path inside a `usage` object.
  void take(std::string_view path, std::string_view text);

  // Adds what a later event states. Its counts are totals so far, and it may leave some out.
  void update(const ReportedUsage& later);

  [[nodiscard]] Usage tokens(ModelApi api) const;
  [[nodiscard]] bool has_tokens() const { return counts_.tokens() > 0; }

  Billing billing;

 private:
  void take_count(std::string_view path, std::int64_t count);

  Usage counts_;
  // Anthropic leaves some iterations, such as a compaction, out of the other counts.
  Usage iterations_;
  std::int64_t total_ = 0;
};

}  // namespace troupe::gateway
