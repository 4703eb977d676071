// The input is the body of a provider's reply.

#include "helpers/gateway/rules/reply_reader.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

constexpr gateway::CallSize size{.request_bytes = 400};

void check_usage(const gateway::ReplyReader& reader) {
  const auto usage = reader.usage();
  require(usage.input_tokens >= 0 && usage.output_tokens >= 0 && usage.cache_read_tokens >= 0 &&
              usage.cache_write_tokens >= 0,
          "no reply gives tokens back");
  require(usage.tokens() > 0 || (reader.error() && !reader.has_output()),
          "only a reply that failed before any output is free");
  const auto cost = gateway::priced(usage, reader.billing(), Price{1, 1, 1, 1}).cost_usd;
  require(cost >= 0.0 && cost < 1e30, "no reply gives money back, or costs no number");
  require(reader.is_complete() || (usage.estimated && !reader.is_settled()),
          "what a cut reply used is an estimate");
}

}  // namespace

void exercise(std::string_view input) {
  require(!gateway::fault_in_reply(500, input).message.empty(), "every error has words");
  // openai-responses counts as openai-chat does.
  for (const auto api : {ModelApi::openai_chat, ModelApi::anthropic_messages}) {
    gateway::ReplyReader whole(api, size);
    whole.feed(input);
    gateway::ReplyReader streamed(api, size);
    for (const auto piece : in_pieces(input)) {
      const bool was_settled = streamed.is_settled();
      streamed.feed(piece);
      require(streamed.is_settled() || !was_settled, "a reply stays settled");
      check_usage(streamed);
    }
    require(streamed.usage() == whole.usage() && streamed.is_complete() == whole.is_complete() &&
                streamed.is_settled() == whole.is_settled(),
            "it makes no difference how the bytes arrive");
  }
}

}  // namespace troupe::fuzz
