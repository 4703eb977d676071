#include "config/blocks/settings.hpp"

#include <algorithm>
#include <iterator>

#include "config/blocks/user_folders.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"
#include "config/variables.hpp"

namespace troupe::reading {

namespace fs = std::filesystem;

namespace {

std::string as_argument(const Value& word) {
  return as_written(word.required(R"(write "" for an empty argument)")).value_or("");
}

std::optional<SecretRef> as_secret_command(const Value& value, const fs::path& root) {
  if (!value.is(Node::Kind::list) || value.is_empty()) {
    value.reject("must list a program and its arguments, such as [gh, auth, token]");
    return std::nullopt;
  }
  const auto words = value.items();
  SecretRef secret{.source = SecretRef::Source::command, .cwd = root};
  assign(secret.name, as_executable(words.front().required("name the program"), root));
  std::transform(words.begin() + 1, words.end(), std::back_inserter(secret.arguments), as_argument);
  return secret;
}

}  // namespace

std::optional<fs::path> as_path(const Value& value, const fs::path& base) {
  const auto text = as_name(value);
  if (!text) {
    return std::nullopt;
  }
  auto path = base / *text;
  if (text->starts_with('~')) {
    const auto home = home_folder();
    if (!home || (*text != "~" && !text->starts_with("~/"))) {
      value.reject("starts with a ~ that cannot be expanded; write the full path");
      return std::nullopt;
    }
    path = home->string() + text->substr(1);
  }
  path = path.lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::optional<fs::path> as_folder(const Value& value, const fs::path& base) {
  auto folder = as_path(value, base);
  if (std::error_code error; folder && !fs::is_directory(*folder, error)) {
    value.reject("must be a folder that exists, but " + quote(folder->string()) + ": " +
                 (error ? error.message() : "Not a directory"));
  }
  return folder;
}

std::optional<fs::path> as_included_file(const Value& value, const fs::path& base) {
  auto file = as_path(value, base);
  if (file && !is_present(*file)) {
    value.reject("names the file " + quote(file->string()) + ", which does not exist");
    return std::nullopt;
  }
  return file;
}

std::optional<std::string> as_executable(const Value& value, const fs::path& base) {
  if (value.node().text.find('/') == std::string::npos) {
    return as_name(value);
  }
  return as_path(value, base);
}

std::optional<std::vector<std::string>> as_argument_list(const Value& value) {
  if (!value) {
    return std::nullopt;
  }
  std::vector<std::string> arguments;
  std::ranges::transform(value.items(), std::back_inserter(arguments), as_argument);
  return arguments;
}

std::optional<SecretRef> as_secret(const Value& value, const fs::path& root) {
  if (!value) {
    return std::nullopt;
  }
  const auto env = value.member("env");
  const auto file = value.member("file");
  const auto command = value.member("command");
  if (value.node().children.size() != 1 || (!env && !file && !command)) {
    value.reject("must say where the secret is: {env: NAME}, {file: PATH} or {command: [ARGV]}");
    return std::nullopt;
  }
  if (command) {
    return as_secret_command(command, root);
  }
  if (file) {
    const auto path = as_path(file, root);
    return path ? std::optional(SecretRef{.source = SecretRef::Source::file, .name = *path})
                : std::nullopt;
  }
  if (!is_variable_name(env.node().text)) {
    env.reject("must be the name of a variable, without $ and not its value");
    return std::nullopt;
  }
  return SecretRef{.source = SecretRef::Source::env, .name = env.node().text};
}

std::optional<std::string> as_url(const Value& value) {
  auto url = as_name(value);
  if (!url) {
    return std::nullopt;
  }
  url->erase(url->find_last_not_of('/') + 1);
  if ((!url->starts_with("http://") && !url->starts_with("https://")) ||
      url->find(' ') != std::string::npos) {
    value.reject("must be a URL that starts with http:// or https://");
    return std::nullopt;
  }
  return url;
}

std::optional<cctz::time_zone> as_zone(const Value& value) {
  const auto name = as_name(value);
  if (!name) {
    return std::nullopt;
  }
  // cctz would open any path that it is given.
  cctz::time_zone zone;
  if (!is_word(*name, "/_+-") || name->starts_with('/') || !cctz::load_time_zone(*name, &zone)) {
    value.reject("names the unknown time zone " + quote(*name) +
                 "; use a name from the tzdata package, such as Europe/Berlin or UTC");
    return std::nullopt;
  }
  return zone;
}

void check_schema_version(const Value& value) {
  if (const auto version = as_written(value); version && version != "1") {
    value.reject("is " + quote(*version) + ", but Troupe reads only version 1");
  }
}

std::optional<std::string> as_shell_command(const Value& value) {
  constexpr std::size_t max_bytes = 16UL << 10;
  auto text = as_text(value);
  if (text && text->size() > max_bytes) {
    value.reject("is longer than 16 KiB; put the commands in a script, and name that here");
  } else if (text && text->find('\0') != std::string::npos) {
    value.reject("holds a NUL character, which a shell cannot read; remove it");
  }
  return text;
}

}  // namespace troupe::reading
