// Tab completes a command's name, its argument, or a path.

#include <algorithm>
#include <cctype>

#include "app/console/model/commands.hpp"
#include "app/text/text.hpp"

namespace troupe::console {
namespace {

using Words = std::vector<std::string>;

// The text before the word at the cursor, and that word.
struct PartialWord {
  std::string head;
  std::string word;
};

PartialWord word_at_cursor(const Editor& input) {
  const auto typed = input.before_cursor();
  const auto signs = std::min(typed.find_first_not_of(" !"), typed.size());
  auto start = typed.size();
  while (start > signs && (typed[start - 1] != ' ' || typed[start - 2] == '\\')) {
    --start;
  }
  return {typed.substr(0, start), typed.substr(start)};
}

Words command_names() {
  Words words;
  for (const auto& command : slash_commands()) {
    words.push_back('/' + std::string(command.name));
  }
  return words;
}

Words arguments_of(const SlashCommand& command, const State& state) {
  Words words;
  if (command.argument == Argument::run) {
    for (const auto& [id, run] : state.runs.known()) {
      words.push_back(id);
    }
  } else if (command.argument == Argument::actor) {
    for (const auto& actor : state.tree.actors) {
      words.push_back(actor.key());
    }
  } else if ((command.argument == Argument::trigger ||
              command.argument == Argument::optional_trigger) &&
             state.triggers) {
    for (const auto& rule : *state.triggers) {
      words.push_back(rule.id);
    }
  } else if (command.name == "runs") {
    words.emplace_back("open");
    for (const auto& entry : names(RunState{})) {
      words.emplace_back(entry.name);
    }
  }
  return words;
}

// A file's name must stay one word, and must not run as a command.
std::string escaped(std::string_view path) {
  std::string word;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = byte >= 0x80 || std::isalnum(byte) != 0 ||
                       std::string_view("/._-+,@~").find(c) != std::string_view::npos;
    word.append(plain ? "" : "\\").push_back(c);
  }
  return word;
}

std::string unescaped(std::string word) {
  for (auto at = word.find('\\'); at < word.size(); at = word.find('\\', at + 1)) {
    word.erase(at, 1);
  }
  return word;
}

// Completes the word up to the longest prefix that all candidates share.
void offer(State& state, const PartialWord& partial, Words words) {
  std::erase_if(words, [&](const std::string& word) { return !word.starts_with(partial.word); });
  if (words.empty()) {
    return;
  }
  std::ranges::sort(words);
  auto shared = widen(words.front());
  shared.erase(std::ranges::mismatch(shared, widen(words.back())).in1, shared.end());
  const bool whole = words.size() == 1 && !shared.ends_with(L'/');
  state.input.replace_before_cursor(partial.head + narrow(shared) + (whole ? " " : ""));
  state.candidates = words.size() > 1 ? std::move(words) : Words();
}

}  // namespace

Effects complete(State& state) {
  const auto partial = word_at_cursor(state.input);
  if (classify(state.input.text()).kind != InputKind::command) {
    return {ListPaths{unescaped(partial.word)}};
  }
  const auto* command = command_in(trimmed(partial.head));
  offer(state, partial, command != nullptr ? arguments_of(*command, state) : command_names());
  return {};
}

void complete_path(State& state, const Paths& found) {
  auto partial = word_at_cursor(state.input);
  if (state.input.empty() || unescaped(partial.word) != found.start) {
    return;  // The user has typed more meanwhile.
  }
  partial.word.clear();
  Words words;
  for (const auto& path : found.paths) {
    words.push_back(escaped(path));
  }
  offer(state, partial, std::move(words));
}

}  // namespace troupe::console
