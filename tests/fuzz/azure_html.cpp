// The input is a comment on an Azure DevOps work item.

#include "config/triggers/phrase.hpp"
#include "drivers/forges/azure/text.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

using namespace forges::azure;

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    html +=
        contains("<>&", {&letter, 1}) ? "&#" + std::to_string(letter) + ';' : std::string{letter};
  }
  return html;
}

bool summons(const std::string& html) {
  return find_phrase(html_to_markdown(html), "@troupe").kind == PhraseUse::Kind::said;
}

}  // namespace

void exercise(std::string_view input) {
  const auto markdown = html_to_markdown(input);
  require(is_utf8(markdown) || !is_utf8(input), "UTF-8 stays UTF-8");

  const auto html = escaped(input);
  require(html_to_markdown(html) == input.substr(0, input.find_last_not_of('\n') + 1),
          "escaped text comes back as it was");
  require(!summons("<blockquote>" + html + " @troupe</blockquote>"), "a quote summons nobody");
  require(!summons("<pre>" + html + " @troupe</pre>"), "nor does a block of code");
  require(!summons("<code>" + html + " @troupe</code>"), "nor does code in a line");

  const std::string mark = "<!-- troupe:status -->\n";
  require(from_azure(to_azure(mark + markdown)).starts_with(mark),
          "a mark survives the round trip");
}

}  // namespace troupe::fuzz
