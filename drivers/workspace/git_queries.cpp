#include "drivers/workspace/git_queries.hpp"

#include <fmt/format.h>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/workspace/git.hpp"

namespace troupe::layers {
namespace {

using Pieces = std::vector<std::string>;

Result<Pieces> ask(const fs::path& git, const Repository& repository, const Pieces& arguments,
                   std::string_view input = {}) {
  return output_of(git_command(git, repository, arguments), input).map([](const auto& output) {
    return split(output, '\0');
  });
}

// An entry is "MODE BLOB STAGE\tPATH", a NUL, and indented lines that run up to the next entry.
std::vector<IndexEntry> parse_index(const Pieces& pieces) {
  std::vector<IndexEntry> entries;
  for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
    std::string_view line = pieces[i];
    while (line.starts_with(' ')) {
      line.remove_prefix(std::min(line.find('\n'), line.size() - 1) + 1);
    }
    const auto blob = line.find(' ') + 1;
    const auto stage = line.find(' ', blob) + 1;
    entries.push_back({.path = std::string(line.substr(stage + 2)),
                       .blob = std::string(line.substr(blob, stage - 1 - blob)),
                       .merged = line[stage] == '0',
                       .times = pieces[i + 1].substr(0, pieces[i + 1].find("  dev"))});
  }
  return entries;
}

}  // namespace

bool IndexEntry::describes(const Version& file) const {
  constexpr std::int64_t second = 1'000'000'000;
  return times == fmt::format("  ctime: {}:{}\n  mtime: {}:{}\n", file.ctime / second,
                              file.ctime % second, file.mtime / second, file.mtime % second);
}

Result<std::vector<IndexEntry>> read_index(const fs::path& git, const Repository& repository) {
  return ask(git, repository, {"ls-files", "-z", "--stage", "--debug"}).map(parse_index);
}

Result<Paths> ignored_among(const fs::path& git, const Repository& repository, const Paths& paths) {
  if (paths.empty()) {
    return Paths{};
  }
  std::string input;
  for (const auto& path : paths) {
    input += "./" + path + '\0';  // A colon at the start would have a meaning.
  }
  return ask(git, repository, {"check-ignore", "--no-index", "-z", "--stdin"}, input)
      .map([](const Pieces& listed) {
        Paths ignored;
        for (const auto& path : listed) {
          ignored.insert(path.substr(2));
        }
        return ignored;
      });
}

// git also lists a folder that no rule names if it ignores all that is in it, so ask again.
Result<Paths> ignored_in(const fs::path& git, const Repository& repository,
                         const fs::path& folder) {
  return ask(git, repository,
             {"--literal-pathspecs", "ls-files", "-z", "--others", "--ignored",
              "--exclude-standard", "--directory", "--",
              path_from(repository.top, folder).value_or(".")})
      .and_then([&](const Pieces& listed) {
        Paths paths;
        for (const auto& path : listed) {
          paths.insert(path.ends_with('/') ? parent_of(path) : path);
        }
        return ignored_among(git, repository, paths);
      });
}

std::string global_ignore_rules(const fs::path& git, const Repository& repository) {
  const auto named =
      ask(git, repository, {"config", "-z", "--path", "core.excludesFile"}).value_or(Pieces{});
  const fs::path settings =
      env_value("XDG_CONFIG_HOME").value_or(env_value("HOME").value_or("") + "/.config");
  std::error_code missing;
  const auto file = fs::canonical(
      named.empty() ? settings / "git/ignore" : repository.top / named.front(), missing);
  return read_regular_file(file, 1UL << 20).value_or("");
}

Result<std::vector<fs::path>> paths_in_config(const fs::path& git, const Repository& repository) {
  const char* const keys = R"(^(core\.hookspath|include(if\..*)?\.path)$)";
  return ask(git, repository, {"config", "-z", "--path", "--get-regexp", keys})
      .map([&](const Pieces& settings) {
        std::vector<fs::path> paths;
        for (const auto& setting : settings) {
          const auto& base = setting.starts_with("core") ? repository.top : repository.common_dir;
          paths.push_back(base / setting.substr(setting.find('\n') + 1));
        }
        return paths;
      });
}

}  // namespace troupe::layers
