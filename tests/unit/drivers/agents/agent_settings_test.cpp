#include <gmock/gmock.h>

#include "drivers/agents/claude_code/claude_code_settings.hpp"
#include "drivers/agents/pi/pi_models.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ClaudeCodeSettings, AProjectKeepsItsOwnVariablesAndThoseOfTheShell) {
  EXPECT_THAT(claude_code::steering_variables(R"({"env": {
      "ANTHROPIC_BETAS": "a", "API_TIMEOUT_MS": 1, "API_URL": "b", "BASH_MAX_TIMEOUT_MS": "1",
      "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1", "CLAUDE_CODE_NEW": "1",
      "DISABLE_PROMPT_CACHING_OPUS": "1", "DISABLE_SPRING": "1", "CLAUDE_A=B": "1"}})"),
              ElementsAre("ANTHROPIC_BETAS", "API_TIMEOUT_MS", "CLAUDE_CODE_NEW",
                          "DISABLE_PROMPT_CACHING_OPUS"));
}

TEST(ClaudeCodeSettings, AFileOfAnotherShapeNamesNoVariable) {
  for (const auto* text : {"", "[]", "{}", R"({"env": )", R"({"env": ["CLAUDE_A"]})"}) {
    EXPECT_THAT(claude_code::steering_variables(text), IsEmpty()) << text;
  }
}

TEST(ClaudeCodeSettings, AModelWithoutSettingsLeavesItsDefaults) {
  EXPECT_THAT(claude_code::model_variables({.reasoning = true}), IsEmpty());
}

TEST(PiModels, OnlyOpenAisHostedModelsGetItsNameForTheOutputLimit) {
  const auto field = [](const std::string& url, const std::string& id) {
    return pi::provider_entry({.url = url}, id).at("compat").at("maxTokensField");
  };
  for (const auto* id : {"gpt-oss:20b", "olmo2", "mistral-large", "o"}) {
    EXPECT_EQ(field("http://a.test", id), "max_tokens") << id;
  }
  EXPECT_EQ(field("http://a.test", "gpt-5.5"), "max_completion_tokens");
  EXPECT_EQ(field("http://a.test", "o3"), "max_completion_tokens");
  EXPECT_EQ(field("https://r.openai.azure.com/openai/v1", "ours"), "max_completion_tokens");
}

TEST(PiModels, ABuiltInModelKeepsWhatPiKnowsOfIt) {
  const Provider provider{.api = ModelApi::anthropic_messages,
                          .models = {{"m", {.context_window = 9000}}},
                          .builtin = true};
  EXPECT_EQ(to_text(pi::provider_entry(provider, "m")),
            R"({"modelOverrides":{"m":{"contextWindow":9000}}})");
}

}  // namespace
}  // namespace troupe
