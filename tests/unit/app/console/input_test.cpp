#include "tests/unit/app/console/driver.hpp"

namespace troupe::console {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class ConsoleInput : public ConsoleTest {
 protected:
  [[nodiscard]] std::vector<std::string> begun() const {
    std::vector<std::string> lines;
    for (const auto& begin : asked<Begin>()) {
      lines.push_back(begin.input.line);
    }
    return lines;
  }

  void end(const std::string& line, const std::string& output = "") {
    const auto begins = asked<Begin>();
    const auto begin = std::ranges::find(begins, line, [](const Begin& b) { return b.input.line; });
    ASSERT_NE(begin, begins.end());
    receive(Ended{begin->exchange, {output}});
  }
};

TEST_F(ConsoleInput, TheSignSaysWhatALineIs) {
  EXPECT_EQ(classify("  !ls ").kind, InputKind::local);
  EXPECT_EQ(classify("!! ls").text, "ls");
  EXPECT_EQ(classify("!!!ls").text, "!ls");
  EXPECT_EQ(classify("say hi!").kind, InputKind::task);
}

TEST_F(ConsoleInput, AMistakeIsExplainedAndStartsNothing) {
  type("!\n/puase\n/cancel\n   \n");
  EXPECT_THAT(begun(), IsEmpty());
  EXPECT_THAT(asked<Control>(), IsEmpty());
  EXPECT_THAT(screen(), HasSubstr("write a command after !"));
  EXPECT_THAT(screen(), HasSubstr("there is no command /puase"));
  EXPECT_THAT(screen(), HasSubstr("write it as /cancel RUN"));
}

TEST_F(ConsoleInput, OnlyAYesToTheTermsOnScreenStartsATask) {
  confirms_tasks = false;
  type(" tidy\nyes\n");
  press(Code::escape);
  EXPECT_EQ(state.input.text(), " tidy");
  type("\n");
  receive(TermsAnswer{asked<AskTerms>().front().proposal, TaskTerms{"/stale"}});
  type("y");
  EXPECT_THAT(begun(), IsEmpty());
  receive(TermsAnswer{asked<AskTerms>().back().proposal,
                      TaskTerms{'/' + std::string(99, 'a') + "/end"}});
  EXPECT_THAT(screen(), HasSubstr("a/end\n"));
  EXPECT_THAT(screen(), HasSubstr("no limit on cost"));
  type("y");
  EXPECT_THAT(begun(), ElementsAre("tidy"));
  EXPECT_THAT(asked<Begin>().front().input.folder, testing::EndsWith("/end"));
  type("more\n");
  receive(TermsAnswer{asked<AskTerms>().back().proposal, fail(Fault::unavailable, "no node")});
  EXPECT_THAT(screen(), HasSubstr("no node"));
  EXPECT_EQ(state.input.text(), "more");
}

TEST_F(ConsoleInput, LinesTypedDuringACommandStartInOrder) {
  type("!!slow\nA\nB\n!c\n/pause\n");
  EXPECT_EQ(asked<Control>().size(), 1);
  EXPECT_THAT(begun(), ElementsAre("!!slow"));
  end("!!slow");
  EXPECT_THAT(begun(), ElementsAre("!!slow", "A"));
  end("A");
  EXPECT_THAT(begun(), ElementsAre("!!slow", "A", "B", "!c"));
}

TEST_F(ConsoleInput, CommandsTypedDuringATaskWaitOnlyForEachOther) {
  type("A\nB\n!c\n!!d\n");
  EXPECT_THAT(begun(), ElementsAre("A", "!c"));
  end("!c");
  end("A");
  EXPECT_THAT(begun(), ElementsAre("A", "!c", "!!d"));
  end("!!d");
  EXPECT_EQ(begun().back(), "B");
}

TEST_F(ConsoleInput, EscCancelsTheCommandBeforeTheTaskAndThenStopsWaiting) {
  type("A\n!b\n!c\n");
  press(Code::escape);
  ASSERT_EQ(asked<Cancel>().size(), 1);
  EXPECT_EQ(asked<Cancel>().front().exchange, asked<Begin>().back().exchange);
  press(Code::escape);
  EXPECT_THAT(begun(), ElementsAre("A", "!b", "!c"));
  end("!b", "too late");
  EXPECT_THAT(screen(), Not(HasSubstr("too late")));
}

TEST_F(ConsoleInput, EscOutOfADetailOrAViewCancelsNothing) {
  type("A\n/show r1\n?");
  press(Code::escape);
  press(Code::escape);
  press(Code::tab);
  for (int times = 0; times < 5; ++times) {
    press(Code::escape);
  }
  EXPECT_THAT(asked<Cancel>(), IsEmpty());
}

TEST_F(ConsoleInput, AFullQueueKeepsTheLine) {
  for (std::size_t line = 0; line <= Conversation::max_waiting; ++line) {
    type("A\n");
  }
  type("one more\n");
  EXPECT_EQ(state.input.text(), "one more");
  EXPECT_THAT(screen(), HasSubstr("the queue is full"));
}

TEST_F(ConsoleInput, OutputIsBoundedAndSaysSo) {
  for (int times = 0; times < 10; ++times) {
    type("!yes" + std::to_string(times) + '\n');
    end(begun().back(), std::string(max_output, 'y') + "\nlast\n");
  }
  EXPECT_EQ(state.conversation.entries().back().answer.output, "[the start is left out]\nlast\n");
  for (int times = 0; times < 10; ++times) {
    receive(Ended{.answer = {std::string(max_output, 'y')}});
  }
  EXPECT_EQ(state.conversation.entries().size(), 4);
}

TEST_F(ConsoleInput, EditingGoesByCharactersAndWords) {
  type("one cafe\u0301 three");
  press(Code::word_left);
  press(Code::left);
  press(Code::erase_before);
  EXPECT_EQ(state.input.text(), "one caf three");
  press(Code::erase_word);
  press(Code::word_right);
  type("!");
  EXPECT_EQ(state.input.text(), "one  three!");
  press(Key{Code::paste, L"\ufeffa\r\nb\rc\x1b"});
  EXPECT_EQ(state.input.text(), "one  three!a\nb\nc");
}

TEST_F(ConsoleInput, HistoryVisitsLinesThatStartWithTheDraft) {
  type("/runs\n/nodes\n/runs failed\n/r");
  std::vector<std::string> seen;
  for (const auto code : {Code::up, Code::up, Code::up, Code::down, Code::down}) {
    press(code);
    seen.push_back(state.input.text());
  }
  EXPECT_THAT(seen, ElementsAre("/runs failed", "/runs", "/runs", "/runs failed", "/r"));
}

TEST_F(ConsoleInput, TabCompletesAsFarAsItCan) {
  receive(ActorList{.actors = {{{"worker-1"}}, {{"worker-2"}}, {{"store"}}}});
  type("/ki");
  press(Code::tab);
  type("w");
  press(Code::tab);
  EXPECT_EQ(state.input.text(), "/kill worker-");
  EXPECT_THAT(state.candidates, ElementsAre("worker-1", "worker-2"));
  press(Code::interrupt);
  type("!ls a\\ ");
  press(Code::tab);
  receive(Paths{"b", {"b.txt"}});
  receive(Paths{asked<ListPaths>().at(0).start, {"a $b/"}});
  EXPECT_EQ(state.input.text(), R"(!ls a\ \$b/)");
}

TEST_F(ConsoleInput, ARemoteCommandGoesToTheSelectedNode) {
  receive(std::vector<NodeSummary>{{"north"}, {"south"}});
  type("/nodes\n");
  press(Code::down);
  type("\n!!uptime\n");
  EXPECT_EQ(asked<Begin>().at(0).input.node, "south");
  EXPECT_THAT(screen(), HasSubstr("running on south…"));
}

}  // namespace
}  // namespace troupe::console
