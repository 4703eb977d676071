#include "app/text/text.hpp"

#include "tests/unit/app/console/driver.hpp"

namespace troupe::console {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using ConsoleText = ConsoleTest;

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

}  // namespace
}  // namespace troupe::console
