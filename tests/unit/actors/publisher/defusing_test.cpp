#include "actors/publisher/defusing.hpp"

#include <array>
#include <cstdlib>
#include <memory>
#include <random>
#include <regex>

#include <boost/algorithm/string/replace.hpp>
#include <cmark-gfm.h>
#include <gmock/gmock.h>

namespace troupe {
namespace {

using testing::HasSubstr;
using testing::Not;

// A caret stands for each zero-width space.
std::string shown(const std::string& text) { return boost::replace_all_copy(text, "\u200b", "^"); }

std::string defused(const std::string& text, PostedIn place = PostedIn::markdown) {
  return shown(defused_markdown(text, place));
}

std::string html_of(const std::string& markdown) {
  const std::unique_ptr<char, decltype(&std::free)> html(
      cmark_markdown_to_html(markdown.data(), markdown.size(), CMARK_OPT_DEFAULT), std::free);
  return html.get();
}

TEST(Defusing, ProseActsOnNothing) {
  EXPECT_EQ(defused("@ann &#64;bo <b> ![x](u) #1 !2 GH-3\n/close"),
            "@^ann &^#^64;bo <^b> !^[x](u) #^1 !^2 GH-^3\n/^close");
  EXPECT_EQ(defused("ends https://a.org/b/c/issues/7, fixes [it](/b/c/issues/7) [issue:8]"),
            "ends ^https://a.org/b/c/issues/7, fixes ^[it](/b/c/issues/7) [issue:8]");
  const std::string harmless = "a < b && c, 2/3 for $4; see [the site](https://a.org)";
  EXPECT_EQ(defused(harmless), harmless);
  EXPECT_EQ(shown(defused_line("`@ann`\r\n@bo")), "`@^ann` @^bo");
}

TEST(Defusing, CodeStaysByteForByte) {
  for (const std::string text :
       {"```sh\nnpm i @types/node\nmake 2>&1 <in\n/bin/echo \x1b[1m $$ `fixes #7`\n>>>\n```\n",
        "~~~\n<img src=x>\n-\t\ta\n[^a]: b\n", "`[^a]: $b`", "Run:\n\n    npm i @types/node\n",
        "- a\n  1. b\n\n     ```\n     @c\n", "Use `@types/node` or ``a`<b>`` or `x\n@y`.",
        "| a | b |\n|---|---|\n| `@x \\| y` | `#1` |\n"}) {
    EXPECT_EQ(defused(text), text);
  }
}

TEST(Defusing, WhatOnlyLooksLikeCodeIsProse) {
  for (const std::string text :
       {"`@ann", "\\`@ann`", "`a\n\n@ann`", "a\n    @ann", "- a\n\n    @ann", "``` a`\n@ann\n",
        "- ```\n@ann", "| a | b |\n|---|---|\n| `x | @ann` |", "https://a.org/`x @ann `",
        "[a](b`c) @ann `", "- - \t @ann", "`\u200b\0010\002` @ann"}) {
    EXPECT_THAT(defused(text), HasSubstr("@^ann")) << text;
  }
}

TEST(Defusing, NoOtherSyntaxCanSwallowTheStartOfCode) {
  EXPECT_EQ(defused("<i a='`'> @ann `"), "<^i a='`'> @ann `");
  EXPECT_EQ(defused("`a\n<div> @ann`"), "`a\n<^div> @ann`");
  EXPECT_EQ(defused("$a `$ @ann`"), "\\$a `$ @ann`");
  EXPECT_EQ(defused(">>>\n```\n>>>\n@ann\n```"), ">>>^\n```\n>>>\n@ann\n```");
  EXPECT_EQ(defused("a\n: b\n\n    @ann"), "a\n:^ b\n\n    @ann");
  EXPECT_EQ(defused("[^1]: a\n\n    @ann"), "[^1]^: a\n\n    @ann");
  EXPECT_EQ(defused("`@ann\n$$`"), "`@ann\n\\$$`");
}

TEST(Defusing, GiteaFindsNoTableOrDefinitionInACodeSpan) {
  EXPECT_EQ(defused("`@ann\n: b`"), "`@ann\n:^ b`");
  EXPECT_EQ(defused("`a|@ann`\n|-|-|-|\n"), "`a|@ann`\n|-|-|-|^\n");
  EXPECT_EQ(defused("- `a|@ann`\n-|-"), "- `a|@ann`\n-|-^");
  for (const std::string table : {"Text\n| a | b |\n|:--|---|\n| - | - |\n\nMore\n", "a|b\n-|-",
                                  "- a|b\n  -|-\n  c|d\n- e\n", "```\n|-|-|\n```\n"}) {
    EXPECT_EQ(defused(table), table);
    EXPECT_THAT(defused_quote(table, PostedIn::markdown), Not(HasSubstr("\u200b")));
  }
}

TEST(Defusing, InABodyCodeLosesOnlyItsClosingWords) {
  EXPECT_EQ(defused("```\nfix #1, #2 @a\nsee #3\nDone: #4\ncloses http://f/o/r/issues/5\n```",
                    PostedIn::raw_text),
            "```\nfix #^1, #^2 @a\nsee #3\nDone: #^4\ncloses ^http://f/o/r/issues/5\n```");
}

TEST(Defusing, AQuoteKeepsTabsAndHoldsEveryLine) {
  const auto quoted = [](const std::string& text) {
    return html_of(defused_quote(text, PostedIn::markdown) + "after");
  };
  EXPECT_EQ(quoted("\t@a\n\t\tb"),
            "<blockquote>\n<pre><code>@a\n\tb\n</code></pre>\n</blockquote>\n<p>after</p>\n");
  EXPECT_EQ(quoted("```\r\n\t@a \r@b\r\n"),
            "<blockquote>\n<pre><code>\t@a \n@b\n</code></pre>\n</blockquote>\n<p>after</p>\n");
  EXPECT_EQ(quoted(" \n"), "<p>after</p>\n");
}

TEST(Defusing, ATextThatWouldExhaustTheParserIsSimplified) {
  std::string header;
  std::string rule;
  std::string rows;
  for (int count = 0; count < 2000; ++count) {
    header += "|a";
    rule += "|-";
    rows += "x\n";
  }
  EXPECT_THAT(defused("`@a`\n\n" + header + "\n" + rule + "\n" + rows), HasSubstr("|-^\nx"));
  EXPECT_THAT(defused("`@a`\n\n" + std::string(5000, '>') + "x"), HasSubstr("`@^a`"));
}

TEST(Defusing, RandomMarkdownActsOnNothingOutsideItsCode) {
  constexpr auto pieces = std::to_array<std::string_view>(
      {"`",       "`", "``", "```", "~~~",      "\n",   "\n", "\n\n",  "\r",     "\t",
       "    ",    " ", "- ", "> ",  "\\",       "@ann", "#7", "<div>", "<i a='", "'>",
       "![a](b)", "[", "](", ")",   "&#64;ann", "\f",   "|",  "$"});
  const std::regex code_or_tag(R"(<code[^>]*>[^<]*</code>|<a [^>]*>)");
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure has to repeat.
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (int count = 0; count < 14; ++count) {
      text += pieces.at(random() % pieces.size());
    }
    const auto html = html_of(defused_quote(text, PostedIn::markdown) + "after");
    const auto prose = std::regex_replace(html, code_or_tag, " ");
    for (const auto* words : {"@ann", "#7", "<img", "raw HTML", "\x01"}) {
      ASSERT_THAT(prose, Not(HasSubstr(words))) << testing::PrintToString(text);
    }
    ASSERT_TRUE(html.ends_with("<p>after</p>\n")) << testing::PrintToString(text);
  }
}

}  // namespace
}  // namespace troupe
