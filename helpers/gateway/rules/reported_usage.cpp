#include "helpers/gateway/rules/reported_usage.hpp"

#include <array>
#include <utility>

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

using Count = std::int64_t Usage::*;

constexpr double max_number = 1e12;  // This is far from overflow, however many counts are added.
constexpr double ticks_in_a_dollar = 1e10;

constexpr std::array all_counts{&Usage::input_tokens, &Usage::output_tokens,
                                &Usage::cache_read_tokens, &Usage::cache_write_tokens};

// No two APIs use one name for different counts.
constexpr auto count_names = std::to_array<std::pair<std::string_view, Count>>({
    {"prompt_tokens", &Usage::input_tokens},
    {"completion_tokens", &Usage::output_tokens},
    {"prompt_tokens_details/cached_tokens", &Usage::cache_read_tokens},
    {"prompt_tokens_details/cache_write_tokens", &Usage::cache_write_tokens},
    {"prompt_cache_hit_tokens", &Usage::cache_read_tokens},  // DeepSeek uses this.
    {"cached_tokens", &Usage::cache_read_tokens},            // Kimi uses this.
    {"input_tokens", &Usage::input_tokens},
    {"output_tokens", &Usage::output_tokens},
    {"input_tokens_details/cached_tokens", &Usage::cache_read_tokens},
    {"input_tokens_details/cache_write_tokens", &Usage::cache_write_tokens},
    {"cache_read_input_tokens", &Usage::cache_read_tokens},
    {"cache_creation_input_tokens", &Usage::cache_write_tokens},
});

}  // namespace

void ReportedUsage::take(std::string_view path, std::string_view text) {
  if (text == "null") {
    return;
  }
  if (path == "is_byok") {
    billing.own_key = text == "true";
  } else if (path == "inference_geo") {
    billing.region = text;
  } else if (path == "speed" && text != "standard") {
    billing.tier = "ultrafast";  // Anthropic's fast mode has cost up to six times as much.
  } else if (path == "service_tier" && text != "standard" && billing.tier.empty()) {
    billing.tier = "committed";  // Anthropic sells its priority tier only by contract.
  }
  const auto number = parse_number<double>(text).value_or(-1);
  if (const bool is_plausible = number >= 0 && number <= max_number; !is_plausible) {
    return;
  }
  // OpenRouter and Perplexity report a cost under these names.
  if (path == "cost" || path == "cost/total_cost") {
    billing.cost_usd = number;
  } else if (path == "cost_in_usd_ticks") {  // xAI reports a cost under this name.
    billing.cost_usd = number / ticks_in_a_dollar;
  } else if (path == "cost_details/upstream_inference_cost") {
    billing.upstream_cost_usd = number;
  } else {
    take_count(path, static_cast<std::int64_t>(number));
  }
}

void ReportedUsage::take_count(std::string_view path, std::int64_t count) {
  const bool of_iteration = strip(path, "iterations/");
  const auto* named = std::ranges::find(count_names, path, [](auto& pair) { return pair.first; });
  if (named != count_names.end() && of_iteration) {
    iterations_.*named->second += count;
  } else if (named != count_names.end()) {
    counts_.*named->second = count;
  } else if (path == "cache_creation/ephemeral_1h_input_tokens") {
    billing.hour_cache_tokens = std::max(billing.hour_cache_tokens, count);
  } else if (path == "server_tool_use/web_search_requests") {
    billing.web_searches = count;
  } else if (path == "total_tokens") {
    total_ = count;
  }
}

void ReportedUsage::update(const ReportedUsage& later) {
  for (const auto count : all_counts) {
    counts_.*count = std::max({counts_.*count, later.counts_.*count, later.iterations_.*count});
  }
  total_ = std::max(total_, later.total_);
  const auto& said = later.billing;
  billing = {.cost_usd = std::max(billing.cost_usd, said.cost_usd),
             .own_key = billing.own_key || said.own_key,
             .upstream_cost_usd = std::max(billing.upstream_cost_usd, said.upstream_cost_usd),
             .tier = said.tier.empty() ? billing.tier : said.tier,
             .region = said.region.empty() ? billing.region : said.region,
             .hour_cache_tokens = std::max(billing.hour_cache_tokens, said.hour_cache_tokens),
             .web_searches = std::max(billing.web_searches, said.web_searches),
             .highest_tool_fees_usd = billing.highest_tool_fees_usd + said.highest_tool_fees_usd};
}

Usage ReportedUsage::tokens(ModelApi api) const {
  auto usage = counts_;
  if (api != ModelApi::anthropic_messages) {
    const auto cached = usage.cache_read_tokens + usage.cache_write_tokens;
    usage.input_tokens = std::max<std::int64_t>(0, usage.input_tokens - cached);
  }
  // Gemini and xAI count reasoning only in the total.
  usage.output_tokens += std::max<std::int64_t>(0, total_ - usage.tokens());
  return usage;
}

}  // namespace troupe::gateway
