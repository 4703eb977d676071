#include "app/console/model/text.hpp"

#include "app/console/reading/activity.hpp"
#include "tests/unit/app/console/driver.hpp"

namespace troupe::console {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using ConsoleText = ConsoleTest;
using Kind = ActivityEntry::Kind;

std::vector<std::string> rows(const Text& text, int width) {
  std::vector<std::string> found;
  for (const auto& row : text.wrapped(width)) {
    found.push_back(row.str());
  }
  return found;
}

TEST_F(ConsoleText, WritesOutWhatCouldSteerATerminal) {
  EXPECT_EQ(Text("a\x1b[2Jb\a\x7f").str(), R"(a\x1b[2Jb\x07\x7f)");
  EXPECT_EQ(Text("\xc2\x9b!\xe2\x80\xae"s + '\0').str(), R"(\x9b!\u202e\x00)");
  EXPECT_EQ(Text("\x9b\xff\xe6\x97").str(), "\ufffd\ufffd\ufffd\ufffd");
}

TEST_F(ConsoleText, DropsColourCodesAndExpandsTabs) {
  EXPECT_EQ(Text("\x1b[1;31mred\x1b[m\tnext").str(), "red     next");
}

TEST_F(ConsoleText, NeverCutsAWideCharacterInHalf) {
  EXPECT_EQ(Text("日本語").width(), 6);
  EXPECT_EQ(Text("日本語").fitted(4).str(), "日… ");
  EXPECT_EQ(Text("e\u0301").width(), 1);
  EXPECT_THAT(rows("日本語", 5), ElementsAre("日本", "語"));
  EXPECT_THAT(rows("日本", 1), ElementsAre("日", "本"));
}

TEST_F(ConsoleText, WrapsBetweenWords) {
  EXPECT_THAT(rows("one two three", 9), ElementsAre("one two ", "three"));
  EXPECT_THAT(rows("", 9), ElementsAre(""));
}

TEST_F(ConsoleText, ATailStartsWithAWholeLine) {
  EXPECT_EQ(tail_of("one\ntwo\nsix\n", 8), "two\nsix\n");
  EXPECT_EQ(tail_of("one\ntwo\nsix\n", 7), "six\n");
  EXPECT_EQ(tail_of("abcdefgh\n", 4), "fgh\n");
  EXPECT_THAT(lines_of("a\r\nb\rc\n\nd"), ElementsAre("a", "b", "c", "", "d"));
}

TEST_F(ConsoleText, PisEventsBecomeActivity) {
  const auto* log = R"({"id":"get_state","type":"response","success":true}
{"type":"message_end","message":{"role":"user","content":"Tidy up."}}
{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"First this."},{"type":"toolCall"}]}}
{"type":"tool_execution_start","toolName":"edit","args":{"path":"a.c","edits":[]}}
{"type":"tool_execution_end","isError":true,"result":{"content":[{"type":"text","text":"no match\n"}]}}
a line from an extension
{"type":"message_end","message":{"role":"assistant","content":7,"errorMessage":"401"}}
{"type":"turn_end"}
{"type":"message_e)";
  EXPECT_THAT(
      activity_in(log),
      ElementsAre(ActivityEntry{Kind::said, "First this."}, ActivityEntry{Kind::ran, "edit a.c"},
                  ActivityEntry{Kind::error, "no match"},
                  ActivityEntry{Kind::printed, "a line from an extension"},
                  ActivityEntry{Kind::error, "401"}));
}

TEST_F(ConsoleText, SoDoClaudeCodes) {
  const auto* log = R"({"type":"system","subtype":"init","session_id":"s"}
{"type":"assistant","message":{"content":[{"type":"text","text":"First this."},{"type":"tool_use","name":"Bash","input":{"command":"ls","description":"List"}}]},"session_id":"s"}
{"type":"user","message":{"content":[{"type":"tool_result","content":"a.c\n","is_error":false}]},"session_id":"s"}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{"file_path":"a.c"}}]},"session_id":"s"}
{"type":"user","message":{"content":[{"type":"tool_result","content":[{"type":"text","text":"no match"}],"is_error":true}]},"session_id":"s"}
{"type":"system","subtype":"api_retry","error":"server_error","session_id":"s"}
{"type":"assistant","message":{"content":[{"type":"text","text":"API Error: 500"}]},"error":"server_error","session_id":"s"}
{"session_id":"s","type":"result","is_error":true}
{"duration_api_ms":1)";
  EXPECT_THAT(activity_in(log),
              ElementsAre(ActivityEntry{Kind::said, "First this."}, ActivityEntry{Kind::ran, "ls"},
                          ActivityEntry{Kind::result, "a.c"}, ActivityEntry{Kind::ran, "Edit a.c"},
                          ActivityEntry{Kind::error, "no match"},
                          ActivityEntry{Kind::error, "server_error; trying again"},
                          ActivityEntry{Kind::error, "API Error: 500"}));
}

TEST_F(ConsoleText, AndCodexs) {
  const auto* log = R"({"type":"thread.started","thread_id":"s"}
{"type":"item.started","item":{"type":"command_execution","command":"/bin/bash -c 'cat a.c'"}}
{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"no a.c\n","status":"failed"}}
{"type":"item.completed","item":{"type":"file_change","changes":[{"path":"a.c","kind":"add"}],"status":"completed"}}
{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}
{"type":"error","message":"cut"}
{"type":"turn.failed","error":{"message":"cut"}}
{"type":"error"}
)";
  EXPECT_THAT(activity_in(log),
              ElementsAre(ActivityEntry{Kind::ran, "cat a.c"}, ActivityEntry{Kind::error, "no a.c"},
                          ActivityEntry{Kind::ran, "add a.c"}, ActivityEntry{Kind::said, "Done."},
                          ActivityEntry{Kind::error, "cut"},
                          ActivityEntry{Kind::printed, R"({"type":"error"})"}));
}

TEST_F(ConsoleText, ActivityIsTheBoundedEndOfAnyLog) {
  std::string log;
  for (int line = 0; line < 1000; ++line) {
    log += std::to_string(line) + '\n';
  }
  log += R"({"deep":)" + std::string(100'000, '[') + std::string(100'000, ']') + "}\n";
  const auto entries = activity_in(log);
  ASSERT_EQ(entries.size(), max_activity_entries);
  EXPECT_EQ(entries[max_activity_entries - 2].text, "999");
  EXPECT_LT(entries.back().text.size(), 3000);
}

}  // namespace
}  // namespace troupe::console
