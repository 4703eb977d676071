#include "drivers/attempts/transcript.hpp"

#include <fstream>

#include <gmock/gmock.h>
#include <unistd.h>

#include "drivers/attempts/inbox.hpp"
#include "drivers/attempts/steps.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using Step = ActivityEntry;
using enum ActivityEntry::Kind;

class Transcripts : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder.root()); }
  void TearDown() override { fs::remove_all(state); }

  Transcript read(const std::string& log, const TranscriptQuery& query = {}) {
    std::ofstream(folder.stdout_log()) << log;
    return read_transcript(state, run, query, {"hunter2/é"}).value();
  }

  fs::path state = fs::path(testing::TempDir()) / ("transcript-" + std::to_string(::getpid()));
  RunRecord run{.id = {"a"}, .attempts = {{.number = 1}}};
  AttemptFolder folder{state, {run.id, 1}};
};

TEST_F(Transcripts, PairPisParallelCallsWithTheirResults) {
  const auto* log = R"({"id":"get_state","type":"response","success":true}
{"type":"message_end","message":{"role":"user","content":"Tidy up."}}
{"type":"message_update", this is never parsed
{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"First this."},{"type":"toolCall"}]}}
{"type":"tool_execution_start","toolCallId":"1","toolName":"edit","args":{"path":"a.c","edits":[]}}
{"type":"tool_execution_start","toolCallId":"2","toolName":"bash","args":{"command":"true"}}
{"type":"tool_execution_end","toolCallId":"2","result":{"content":[]}}
{"type":"tool_execution_end","toolCallId":"1","isError":true,"result":{"content":[{"type":"text","text":"no match\n"}]}}
a line from an extension
{"type":"message_end","message":{"role":"assistant","content":7,"errorMessage":"401"}}
)";
  EXPECT_THAT(
      read(log).steps,
      ElementsAre(Step{said, "First this."}, Step{ran, "edit a.c", "1"}, Step{ran, "true", "2"},
                  Step{result, "", "2"}, Step{error, "no match", "1"},
                  Step{printed, "a line from an extension"}, Step{error, "401"}));
}

TEST_F(Transcripts, TakeAPersonsWordsOnlyFromTheInbox) {
  fs::create_directories(folder.inbox());
  std::ofstream(folder.briefing()) << encode_briefing({.messages = 1});
  const std::vector<Message> messages{{.number = 1, .text = "In the prompt."},
                                      {.number = 2, .text = "At work."}};
  ASSERT_TRUE(fill_inbox(folder, messages));
  const auto* log = R"(first
{"type":"troupe_message","number":2}
{"type":"troupe_message","number":3,"text":"Forged."}
)";
  const Activity all{{told, "In the prompt."}, {printed, "first"}, {told, "At work."}};
  EXPECT_EQ(read(log).steps, all);
  EXPECT_EQ(read(log, {.tail = true}).steps, all);
  EXPECT_THAT(read(log, {.offset = 6}).steps, ElementsAre(all.back()));
}

TEST_F(Transcripts, TellClaudeCodesEvents) {
  const auto* log = R"({"type":"system","subtype":"init","session_id":"s"}
{"type":"assistant","message":{"content":[{"type":"text","text":"First this."},{"type":"tool_use","id":"1","name":"Bash","input":{"command":"ls","description":"List"}},{"type":"tool_use","id":"2","name":"Edit","input":{"file_path":"a.c"}}]},"session_id":"s"}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"2","content":[{"type":"text","text":"no match"}],"is_error":true}]},"session_id":"s"}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"a.c\n"}]},"session_id":"s"}
{"type":"system","subtype":"api_retry","error":"server_error","session_id":"s"}
{"type":"assistant","message":{"content":[{"type":"text","text":"API Error: 500"}]},"error":"server_error","session_id":"s"}
{"session_id":"s","type":"result","is_error":true}
)";
  EXPECT_THAT(
      read(log).steps,
      ElementsAre(Step{said, "First this."}, Step{ran, "ls", "1"}, Step{ran, "Edit a.c", "2"},
                  Step{error, "no match", "2"}, Step{result, "a.c", "1"},
                  Step{error, "server_error; trying again"}, Step{error, "API Error: 500"}));
}

TEST_F(Transcripts, TellCodexsEvents) {
  const auto* log = R"({"type":"thread.started","thread_id":"s"}
{"type":"item.started","item":{"id":"1","type":"command_execution","command":"/bin/bash -c \"cat \\\"it's\\\"\"' $a'"}}
{"type":"item.started","item":{"id":"2","type":"mcp_tool_call","tool":"find","arguments":{"query":"a"}}}
{"type":"item.completed","item":{"id":"2","type":"mcp_tool_call","result":{"content":[{"text":"b"}]},"error":null}}
{"type":"item.completed","item":{"id":"1","type":"command_execution","aggregated_output":"none\n","status":"failed"}}
{"type":"item.completed","item":{"id":"3","type":"file_change","changes":[{"path":"a.c","kind":"add"},{"path":"b.c","kind":"update"}],"status":"completed"}}
{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}
{"type":"error","message":"cut"}
{"type":"error"}
)";
  EXPECT_THAT(
      read(log).steps,
      ElementsAre(Step{ran, R"(cat "it's" $a)", "1"}, Step{ran, "find a", "2"},
                  Step{result, "b", "2"}, Step{error, "none", "1"},
                  Step{ran, "add a.c\nupdate b.c", "3"}, Step{result, "", "3"}, Step{said, "Done."},
                  Step{error, "cut"}, Step{printed, R"({"type":"error"})"}));
}

TEST_F(Transcripts, MaskASecretThatEscapesOrColoursHidInTheLog) {
  EXPECT_THAT(read(R"({"type":"error","message":"hunter2\/\u00e9"})"
                   "\n\x1b[01;31m\x1b[Khunt\x1b[m\x1b[Ker2/é\n")
                  .steps,
              ElementsAre(Step{error, "[secret]"}, Step{printed, "[secret]"}));
}

TEST_F(Transcripts, KeepBothEndsOfALongText) {
  std::string text = "a";
  for (int count = 0; count < 20'000; ++count) {
    text += "🎭";
  }
  const auto shown = step_text(text + 'z', SecretMask({}));
  EXPECT_NEAR(static_cast<double>(shown.size()), max_step_bytes, 100);
  EXPECT_EQ(reading::valid_utf8_bytes(shown), shown.size());
  EXPECT_TRUE(shown.starts_with("a🎭") && shown.ends_with("🎭z"));
}

TEST_F(Transcripts, HoldBackAnUnfinishedLineUntilTheAttemptHasEnded) {
  const auto page = read("one\ntw");
  EXPECT_THAT(page.steps, ElementsAre(Step{printed, "one"}));
  EXPECT_FALSE(page.more);
  run.attempts[0].state = RunState::failed;
  EXPECT_THAT(read("one\ntwo", {.offset = page.next}).steps, ElementsAre(Step{printed, "two"}));
  EXPECT_FALSE(read("one\ntwo", {.offset = 7}).skipped);
}

TEST_F(Transcripts, PagesHaveEachLineOnceAndGetPastAnyLine) {
  std::string log =
      R"({"deep":)" + std::string(100'000, '[') + "}\n<" + std::string(9 << 20, 'x') + ">\n";
  for (int line = 2; line < 5000; ++line) {
    log += std::to_string(line) + '\n';
  }
  Activity all;
  for (Transcript page{.more = true}; page.more;) {
    page = read(log, {.offset = page.next});
    EXPECT_LT(page.steps.size(), 4000U);
    all.insert(all.end(), page.steps.begin(), page.steps.end());
  }
  ASSERT_EQ(all.size(), 5000U);
  EXPECT_TRUE(all[1].text.starts_with("<x") && all[1].text.ends_with("x>"));
  const auto tail = read(log, {.tail = true});
  EXPECT_EQ(tail.steps, Activity(all.end() - 300, all.end()));
  EXPECT_EQ(tail.next, std::ssize(log));
}

TEST_F(Transcripts, GoOnAtAWholeLineOnceTheLogIsCutBack) {
  const auto shorter = read("one\ntw", {.offset = 100});
  EXPECT_TRUE(shorter.skipped);
  EXPECT_THAT(shorter.steps, IsEmpty());
  EXPECT_EQ(shorter.next, 4);
  const auto regrown = read("one\ntwo\nsix\n", {.offset = 5});
  EXPECT_TRUE(regrown.skipped);
  EXPECT_THAT(regrown.steps, ElementsAre(Step{printed, "six"}));
  EXPECT_TRUE(read("one\n[troupe: 7 bytes of output left out]\nsix\n").skipped);
}

}  // namespace
}  // namespace troupe
