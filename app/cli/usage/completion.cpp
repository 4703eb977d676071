#include "app/cli/usage/completion.hpp"

#include <algorithm>
#include <string_view>

namespace troupe::usage {
namespace {

// Tracks the command and the option that the words so far have selected.
class Position {
 public:
  explicit Position(const Outline& program) : command_(&program) {}

  void pass(std::string_view word) {
    if (awaited_ != nullptr) {
      awaited_ = nullptr;
    } else if (word == "--") {
      options_ended_ = true;
    } else if (is_option(word)) {
      const auto* option = option_named(word);
      awaited_ = option != nullptr && option->takes != Takes::nothing ? option : nullptr;
    } else if (const auto inner = std::ranges::find(command_->commands, word, &Outline::name);
               inner != command_->commands.end()) {
      *this = Position(*inner);
    } else {
      ++arguments_;
    }
  }

  [[nodiscard]] std::string complete(std::string_view start) const {
    if (awaited_ != nullptr) {
      return values(awaited_, start);
    }
    if (const auto equals = start.find('='); is_option(start) && equals != std::string_view::npos) {
      return values(option_named(start.substr(0, equals)), start.substr(equals + 1));
    }
    if (is_option(start)) {
      return options(start);
    }
    const auto& arguments = command_->arguments;
    auto text = values(arguments_ < arguments.size() ? &arguments[arguments_] : nullptr, start);
    for (const auto& inner : command_->commands) {
      text += arguments_ == 0 ? line(inner.name, inner.help, start) : "";
    }
    return text;
  }

 private:
  static std::string line(const std::string& word, const std::string& help,
                          std::string_view start) {
    return word.starts_with(start) ? word + '\t' + help + '\n' : "";
  }

  static std::string values(const Parameter* parameter, std::string_view start) {
    std::string text = "words\n";
    if (parameter == nullptr) {
      return text;
    }
    if (parameter->takes == Takes::file || parameter->takes == Takes::folder) {
      return parameter->takes == Takes::file ? "files\n" : "folders\n";
    }
    for (const auto& choice : parameter->choices) {
      text += line(choice, "", start);
    }
    return text;
  }

  [[nodiscard]] std::string options(std::string_view start) const {
    std::string text = "words\n";
    for (const auto& option : command_->options) {
      for (const auto& name : option.names) {
        text += line(name, option.help, start);
      }
    }
    return text;
  }

  [[nodiscard]] bool is_option(std::string_view word) const {
    return !options_ended_ && word.starts_with('-');
  }

  [[nodiscard]] const Parameter* option_named(std::string_view name) const {
    const auto found = std::ranges::find_if(command_->options, [&](const Parameter& option) {
      return std::ranges::count(option.names, name) > 0;
    });
    return found == command_->options.end() ? nullptr : &*found;
  }

  const Outline* command_;
  const Parameter* awaited_ = nullptr;  // The option whose value comes next.
  std::size_t arguments_ = 0;
  bool options_ended_ = false;
};

}  // namespace

std::string completions(const Outline& program, std::span<const std::string> words) {
  Position position(program);
  for (; words.size() > 1; words = words.subspan(1)) {
    position.pass(words.front());
  }
  return position.complete(words.empty() ? "" : words.front());
}

}  // namespace troupe::usage
