#include <gtest/gtest.h>

#include "helpers/gateway/rules/reply_reader.hpp"

namespace troupe::gateway {
namespace {

using enum ModelApi;

constexpr CallSize size{.request_bytes = 300, .max_output_tokens = 32'000};
constexpr Usage reported{
    .input_tokens = 700, .output_tokens = 50, .cache_read_tokens = 200, .cache_write_tokens = 100};

const std::string chat_usage = R"("usage": {"prompt_tokens": 1000, "completion_tokens": 50,)"
                               R"("prompt_tokens_details": {"cached_tokens": 200,)"
                               R"("cache_write_tokens": 100}})";
const std::string responses_usage = R"("usage": {"input_tokens": 1000, "input_tokens_details":)"
                                    R"({"cached_tokens": 200, "cache_write_tokens": 100},)"
                                    R"("output_tokens": 50})";
const std::string messages_input =
    R"("input_tokens": 700, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 100)";
const std::string message_start = R"({"type": "message_start", "message": {"usage": {)" +
                                  messages_input + R"(, "output_tokens": 1}}})";
const std::string chat_text = R"({"choices": [{"delta": {"content": "\"}\\"}, )"
                              R"("finish_reason": null}], "usage": null})";
const std::string chat_finish = R"({"choices": [{"delta": {}, "finish_reason": "stop"}]})";

std::string events(const std::vector<std::string>& all, const std::string& eol = "\n") {
  std::string text = ": a comment {" + eol;
  for (const auto& data : all) {
    text.append("event: any").append(eol).append("data: ").append(data).append(eol).append(eol);
  }
  return text;
}

ReplyReader after(ModelApi api, std::string_view reply) {
  ReplyReader reader(api, size);
  reader.feed(reply);
  return reader;
}

void expect_wherever_cut(ModelApi api, std::string_view reply, const Usage& expected = reported) {
  ReplyReader bytewise(api, size);
  for (std::size_t cut = 0; cut < reply.size(); ++cut) {
    auto reader = after(api, reply.substr(0, cut));
    ASSERT_TRUE(reader.usage().estimated || reader.usage() == expected) << cut;
    reader.feed(reply.substr(cut));
    ASSERT_EQ(reader.usage(), expected) << cut;
    ASSERT_TRUE(reader.is_complete() && reader.is_settled()) << cut;
    bytewise.feed(reply.substr(cut, 1));
  }
  EXPECT_EQ(bytewise.usage(), expected);
}

TEST(ReplyReader, ReadsChat) {
  for (const auto* eol : {"\n", "\r\n", "\r"}) {
    expect_wherever_cut(openai_chat,
                        events({chat_text, chat_finish, "{" + chat_usage + "}", "[DONE]"}, eol));
  }
  expect_wherever_cut(openai_chat, "\n {\n" + chat_usage + ",\n\n\"choices\": []}");
}

TEST(ReplyReader, ReadsResponses) {
  expect_wherever_cut(
      openai_responses,
      events({R"({"type": "response.created", "response": {"error": null, "usage": null}})",
              R"({"response": {)" + responses_usage + R"(}, "type": "response.incomplete"})"}));
  expect_wherever_cut(openai_responses, R"({"output": [{"a": []}], )" + responses_usage + "}");
}

TEST(ReplyReader, ReadsMessages) {
  expect_wherever_cut(anthropic_messages,
                      events({message_start,
                              R"({"delta": {"stop_reason": "end_turn"},)"
                              R"("usage": {"input_tokens": null, "output_tokens": 50}})",
                              R"({"type": "message_stop"})"}));
  expect_wherever_cut(anthropic_messages,
                      R"({"usage": {"output_tokens": 50, )" + messages_input + "}}");
}

TEST(ReplyReader, CountsACompaction) {
  expect_wherever_cut(anthropic_messages,
                      R"({"usage": {"input_tokens": 5, "output_tokens": 1, "iterations": [)"
                      R"({"input_tokens": 90, "output_tokens": 9},)"
                      R"({"input_tokens": 5, "output_tokens": 1}]}})",
                      {.input_tokens = 95, .output_tokens = 10});
}

TEST(ReplyReader, CopesWithEventsOverSeveralLinesOrBroken) {
  expect_wherever_cut(openai_chat, "data: {\"broken\r\n\r\ndata:{\r\ndata: " + chat_usage +
                                       "}\r\n\r\ndata:[DONE]\r\n\r\n");
}

TEST(ReplyReader, TakesNoUsageFromWhatTheModelWrote) {
  const auto reader =
      after(anthropic_messages, R"({"content": [{"input": {"usage": {"output_tokens": 1}}},)"
                                R"({"text": "\"}], \"usage\": {\"output_tokens\": 1}"}]})");
  EXPECT_TRUE(reader.usage().estimated);
}

TEST(ReplyReader, IgnoresCountsThatCannotBe) {
  const auto reader = after(openai_chat, R"({"usage": {"prompt_tokens": -5,)"
                                         R"("completion_tokens": 1e30, "cached_tokens": nan}})");
  EXPECT_EQ(reader.usage(), (Usage{.input_tokens = 100, .output_tokens = 1000, .estimated = true}));
}

TEST(ReplyReader, EstimatesACutStreamFromWhatItSaw) {
  const auto delta = R"({"delta": {"text": ")" + std::string(6000, 'x') + R"("}})";
  const auto reader = after(anthropic_messages, events({message_start, delta}));
  auto expected = reported;
  expected.output_tokens = 2000;
  expected.estimated = true;
  EXPECT_EQ(reader.usage(), expected);
  EXPECT_FALSE(reader.is_complete());
}

TEST(ReplyReader, AllowsForReasoningThatACutStreamDidNotShow) {
  using namespace std::chrono_literals;
  const auto cut = after(anthropic_messages, events({message_start}));
  EXPECT_EQ(cut.usage(1min).output_tokens, 12'000);
  EXPECT_EQ(cut.usage(1h).output_tokens, size.max_output_tokens);
  EXPECT_EQ(after(openai_chat, "").usage(1h).output_tokens, 1000);
}

TEST(ReplyReader, ACountFromBeforeTheLastTextIsNotTheLast) {
  const auto reader =
      after(openai_chat, events({"{" + chat_usage + "}", chat_text, chat_finish, "[DONE]"}));
  EXPECT_TRUE(reader.usage().estimated);
}

TEST(ReplyReader, HalfADocumentHasBegun) {
  EXPECT_TRUE(after(openai_chat, R"({"choices": [{"message": {"content": "Hel)").has_begun());
}

TEST(ReplyReader, CountsReasoningThatOnlyTheTotalShows) {
  expect_wherever_cut(
      openai_chat,
      R"({"usage": {"total_tokens": 354, "prompt_tokens": 12, "completion_tokens": 2,)"
      R"("prompt_tokens_details": {"cached_tokens": 4}}})",
      {.input_tokens = 8, .output_tokens = 342, .cache_read_tokens = 4});
}

TEST(ReplyReader, FindsGroqsUsage) {
  expect_wherever_cut(openai_chat, events({chat_finish, R"({"x_groq": {)" + chat_usage + "}}"}));
}

TEST(ReplyReader, AwaitsTheUsageThatFollowsAChatsFinish) {
  const auto reader = after(openai_chat, events({chat_text, chat_finish}));
  EXPECT_TRUE(reader.is_complete());
  EXPECT_FALSE(reader.is_settled());
}

TEST(ReplyReader, AnErrorBeforeAnyOutputIsFree) {
  const std::string created =
      R"({"type": "response.created", "response": {"error": null, "reasoning": null, "text": "a"}})";
  const std::string role = R"({"choices": [{"delta": {"content": "", "refusal": null}}]})";
  for (
      const auto& [api, opening, error] :
      std::vector<std::tuple<ModelApi, std::string, std::string>>{
          {anthropic_messages, message_start, R"({"type": "error", "error": {"message": "no"}})"},
          {openai_chat, role, R"({"error": {"message": "no"}})"},
          {openai_responses, created, R"({"message": "no", "type": "error"})"},
          {openai_responses, created,
           R"({"type": "response.failed", "response": {"error": {"message": "no"}, "usage": null}})"}}) {
    const auto reader = after(api, events({opening, error}));
    EXPECT_TRUE(reader.is_settled()) << error;
    EXPECT_EQ(reader.error().value_or(ProviderError{}).message, "no") << error;
    EXPECT_EQ(reader.usage(), Usage{}) << error;
  }
}

TEST(ReplyReader, AnErrorAfterOutputIsEstimated) {
  const std::string reasoning =
      R"({"type": "response.output_item.added", "item": {"type": "reasoning"}})";
  const std::string failed = R"({"choices": [{"finish_reason": "error"}]})";
  for (const auto& reader : {after(openai_responses, events({reasoning, R"({"type": "error"})"})),
                             after(openai_chat, events({chat_text, failed}))}) {
    EXPECT_TRUE(reader.error());
    EXPECT_EQ(reader.usage(),
              (Usage{.input_tokens = 100, .output_tokens = 1000, .estimated = true}));
  }
}

}  // namespace
}  // namespace troupe::gateway
