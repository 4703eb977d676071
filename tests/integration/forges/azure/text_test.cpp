#include "drivers/forges/azure/text.hpp"

#include <gmock/gmock.h>

namespace troupe::forges::azure {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(AzureText, KeepsLinesAndWordsOfHtml) {
  EXPECT_EQ(html_to_markdown("<div>a&nbsp;<b>b</b></div><div><br></div><UL><li>c</li></UL>"),
            "a b\n\n- c");
  EXPECT_EQ(html_to_markdown(R"(<a href="#" data-vss-mention="version:2.0,1">@Troupe</a> go)"),
            "@Troupe go");
  EXPECT_EQ(html_to_markdown("&lt;b&gt; &amp;lt; &#233;&#x20AC;&#128512; &#xD800; &x; & <"),
            "<b> &lt; é€😀 &#xD800; &x; & <");
}

TEST(AzureText, KeepsTheAddressOfAnImage) {
  EXPECT_EQ(html_to_markdown(R"(<img src="https://a.test/b?fileName=c.png&amp;d=e" alt=Image>)"),
            "![](https://a.test/b?fileName=c.png)");
  EXPECT_EQ(html_to_markdown(R"(a<img src="b c"><img>)"), "a");
}

TEST(AzureText, MarksQuotesAndCode) {
  EXPECT_EQ(html_to_markdown("<blockquote>a<br><blockquote>b</blockquote>c\nd</blockquote>e"),
            "> a\n> b\n> c\n> d\n\ne");
  EXPECT_EQ(html_to_markdown("say <code>a<br>b</code>"), "say `a b`");
  EXPECT_EQ(html_to_markdown("<code>&#96; a</code>"), "`&#96; a`");
  EXPECT_EQ(html_to_markdown("it`s <code>a</code>"), "it`s `` a ``");
  EXPECT_EQ(html_to_markdown("a<pre><code><div>b</div><div>c</div></code></pre>d"),
            "a\n```\nb\nc\n```\nd");
  EXPECT_EQ(html_to_markdown("<pre>```\na</pre>"), "``````\n```\na\n``````");
  EXPECT_EQ(html_to_markdown("</blockquote></pre><blockquote>a"), "> a");
}

TEST(AzureText, LeavesMarkdownAsItIs) {
  const std::string text = "> a\n\n`List<T>` if 1 < 2 > 0\n<!-- b -->";
  EXPECT_EQ(html_to_markdown(text), text);
}

TEST(AzureText, AMarkComesBackWithoutHavingBeenHtml) {
  const std::string text = "<!-- troupe:run:(1) -->\nDone (at last).";
  EXPECT_THAT(to_azure(text), Not(HasSubstr("<")));
  EXPECT_EQ(from_azure(html_to_markdown(to_azure(text))), text);
  EXPECT_EQ(from_azure("> " + to_azure(text)), "> " + to_azure(text));
}

TEST(AzureText, MentionsNobody) {
  EXPECT_THAT(to_azure("@<5B0C1D7E-0000-4000-8000-000000000001>"), Not(HasSubstr("@<")));
  EXPECT_THAT(to_azure("<a Data-vss-mention=x>"), Not(HasSubstr("Data-vss-mention")));
  EXPECT_EQ(to_azure("+\t$(CC) -o $@<in"), "+\t$(CC) -o $@<in");
}

}  // namespace
}  // namespace troupe::forges::azure
