#include "config/blocks/blocks.hpp"
#include "config/document/scalars.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

// Reads a list of arguments, or one text with blanks between them.
ExecPolicy::Prefix words_of(const Value& entry) {
  ExecPolicy::Prefix words;
  if (entry.is(Node::Kind::list)) {
    for (const auto& word : entry.items()) {
      words.push_back(as_written(word.required("give the argument, in quotes")).value_or("?"));
    }
    return words;
  }
  const auto text = entry ? with_ordinary_blanks(as_written(entry).value_or("?")) : "";
  if (text.find_first_of("\"'\\*\t\n") != std::string::npos) {
    entry.reject(
        "is split at blanks, and knows no quoting and no pattern; write a list of the exact "
        "arguments, such as [git, commit, -m, \"two words\"]");
  }
  for (const auto word : split(text, ' ')) {
    if (!word.empty()) {
      words.emplace_back(word);
    }
  }
  return words;
}

std::vector<ExecPolicy::Prefix> as_prefixes(const Value& list) {
  std::vector<ExecPolicy::Prefix> prefixes;
  for (const auto& entry : list.items()) {
    auto words = words_of(entry);
    if (words.empty()) {
      entry.reject("is empty, and would match every command; use `policy` for that");
    } else if (words.front().starts_with('-')) {
      entry.reject("starts with an option, not a program; one prefix is written [[rm, -rf]]");
    } else {
      prefixes.push_back(std::move(words));
    }
  }
  return prefixes;
}

}  // namespace

void read_exec(const Value& block, Config& config) {
  read_fields(block, [&](Fields& fields) {
    assign(config.exec.otherwise, as_enum<ExecPolicy::Otherwise>(fields["policy"]));
    config.exec.allow = as_prefixes(fields["allow"]);
    config.exec.deny = as_prefixes(fields["deny"]);
  });
}

}  // namespace troupe::reading
