#include "drivers/workspace/compare.hpp"

#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/scratch_folder.hpp"
#include "messages/text/strings.hpp"

namespace troupe::layers {
namespace {

using Printed = std::vector<std::string>;

Result<Done> write_pairs(const fs::path& folder, const std::vector<TextPair>& pairs) {
  auto written =
      make_folder(folder / "a").and_then([&](Done) { return make_folder(folder / "b"); });
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    for (const auto& [side, text] :
         {std::pair("a", pairs[at].from), std::pair("b", pairs[at].to)}) {
      if (written && text) {
        written = write_file(folder / side / std::to_string(at), *text);
      }
    }
  }
  return written;
}

// Each file's part starts with a line that ends in its number. No line of a hunk looks like that.
Printed parts_by_number(std::string_view output, std::size_t count) {
  Printed parts(count);
  while (!output.empty()) {
    const auto next = output.find("\ndiff --git ");
    const auto part = output.substr(0, next == std::string_view::npos ? next : next + 1);
    const auto header = part.substr(0, part.find('\n'));
    const auto number = reading::parse_number<std::size_t>(header.substr(header.rfind('/') + 1));
    parts.at(number.value_or(count)) = part;
    output.remove_prefix(part.size());
  }
  return parts;
}

Result<Printed> compare_with_git(const fs::path& git, const fs::path& folder, std::size_t count,
                                 Duration timeout) {
  auto differ = plain_git(git);
  differ.enter(folder);
  const auto ran = differ.attempt({"diff", "--no-index", "--no-renames", "--binary", "a", "b"},
                                  {.timeout = timeout});
  if (ran.exit_code > 1 || (ran.exit_code == 1 && ran.output.empty())) {
    differ.fail_with(ran);
  }
  return differ.result(differ.ok() ? parts_by_number(ran.output, count) : Printed{});
}

Result<Printed> compare_without_git(const fs::path& folder, std::size_t count, Duration timeout) {
  Printed parts;
  for (std::size_t at = 0; at < count; ++at) {
    const auto name = std::to_string(at);
    auto ran =
        capture({{"/usr/bin/env", "diff", "-uN", "a/" + name, "b/" + name}, {"LC_ALL=C"}, folder},
                timeout, "", 1UL << 30);
    if (!ran || ran->exit_code > 1) {
      return ran ? fail(Fault::conflict, "diff failed: " + ran->errors) : failure_of(ran);
    }
    parts.push_back(std::move(ran->output));
  }
  return parts;
}

}  // namespace

Result<std::vector<std::string>> compare_pairs(const std::optional<fs::path>& git,
                                               const std::vector<TextPair>& pairs,
                                               Duration timeout) {
  if (pairs.empty()) {
    return Printed{};
  }
  return with_scratch_folder([&](const fs::path& folder) {
    return write_pairs(folder, pairs).and_then([&](Done) {
      return git ? compare_with_git(*git, folder, pairs.size(), timeout)
                 : compare_without_git(folder, pairs.size(), timeout);
    });
  });
}

}  // namespace troupe::layers
