#include <algorithm>

#include <fmt/format.h>

#include "app/cli/command_groups.hpp"
#include "app/cli/decisions/ledger_file.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

struct RecordOptions {
  std::optional<std::string> title;
  std::optional<std::string> first;  // This is the title, or the folder if --title is given.
  std::optional<std::string> folder;
  std::optional<std::string> status;
  std::string tags;
  std::optional<std::string> superseded_by;
  std::string id;
  std::optional<std::string> date;
  std::string body;
};

View decision_view(const Decision& decision) {
  return {{"id", decision.id},       {"status", decision.status},
          {"title", decision.title}, {"tags", decision.tags},
          {"date", decision.date},   {"supersededBy", decision.superseded_by},
          {"body", decision.body},   {"line", decision.line}};
}

std::string status_text(const Decision& decision) {
  return fmt::format("{}{}", name_of(decision.status),
                     decision.superseded_by ? " by " + *decision.superseded_by : "");
}

std::string match_text(const DecisionMatch& match) {
  const auto& [decision, words] = match;
  return fmt::format("[{}] {}\nid: {}; shares: {}\n{}{}", status_text(decision), decision.title,
                     decision.id, fmt::join(words, ", "), decision.body,
                     decision.body.empty() ? "" : "\n");
}

Decision decision_from(const RecordOptions& options) {
  const auto implied =
      options.superseded_by ? DecisionStatus::superseded : DecisionStatus::accepted;
  return {
      .status = from_name<DecisionStatus>(options.status.value_or("")).value_or(implied),
      .title = options.title.value_or(options.first.value_or("")),
      .id = options.id,
      .tags = split_tags(options.tags),
      .date = options.date.value_or(cctz::format("%Y-%m-%d", wall_time(), cctz::local_time_zone())),
      .superseded_by = options.superseded_by,
      .body = options.body};
}

Outcome list_decisions(const Invocation& call, const std::string& folder) {
  return read_ledger(folder).map([&](const std::vector<Decision>& ledger) {
    View list = View::array();
    Table table{{"ID", "STATUS", "DATE", "TITLE", "TAGS"}};
    for (const auto& decision : ledger) {
      list.push_back(decision_view(decision));
      table.push_back({decision.id, status_text(decision), decision.date.value_or(""),
                       decision.title, fmt::to_string(fmt::join(decision.tags, ", "))});
    }
    if (ledger.empty()) {
      tell("there are no decisions yet; `troupe decisions record` adds one");
    }
    return present(call, list, ledger.empty() ? "" : render(table));
  });
}

Outcome record_decision(const Invocation& call, const RecordOptions& options) {
  if (options.title && options.folder) {
    return fail(Fault::invalid, "give the title once: as the first argument, or with --title");
  }
  const auto folder = (options.title ? options.first : options.folder).value_or(".");
  return add_to_ledger(folder, decision_from(options)).map([&](const auto& ledger) {
    const Decision& added = ledger.back();
    if (const auto& next = added.superseded_by;
        next && std::ranges::count(ledger, *next, &Decision::id) == 0) {
      tell(fmt::format("note: no decision has the id \"{}\" yet", *next));
    }
    return present(call, decision_view(added),
                   fmt::format("recorded {} as {}", added.id, status_text(added)));
  });
}

Outcome consult_decisions(const Invocation& call, const std::string& idea,
                          const std::string& folder) {
  return read_ledger(folder).map([&](const std::vector<Decision>& ledger) {
    View list = View::array();
    std::vector<std::string> texts;
    for (const auto& match : consult(ledger, idea)) {
      list.emplace_back(decision_view(match.decision))
          .update({{"score", match.words.size()}, {"words", match.words}});
      texts.push_back(match_text(match));
    }
    if (texts.empty()) {
      tell("no decision's title or tags share a word with that");
    }
    return present(call, list, fmt::to_string(fmt::join(texts, "\n")));
  });
}

}  // namespace

void add_decision_commands(Syntax troupe) {
  auto decisions = troupe.command("decisions", "Read and add to DECISIONS.md").needs_no_project();
  auto& folder = decisions.keep<std::string>() = ".";
  auto& idea = decisions.keep<std::string>();
  auto& given = decisions.keep<RecordOptions>();
  decisions
      .command("list", "List the decisions",
               [&](const auto& call) { return list_decisions(call, folder); })
      .option("FOLDER", folder, about_folder)
      .takes(usage::Takes::folder);
  decisions
      .command("record", "Add a decision to the end of the ledger",
               [&](const auto& call) { return record_decision(call, given); })
      .option("TITLE", given.first, "The idea that was decided on")
      .option("FOLDER", given.folder, about_folder)
      .takes(usage::Takes::folder)
      .option("--title", given.title, "In place of TITLE")
      .option("--status", given.status, "By default accepted, or superseded with --superseded-by")
      .one_of({"accepted", "rejected", "superseded"})
      .option("--tags", given.tags, "Words to find it by, with commas between them")
      .option("--superseded-by", given.superseded_by, "The id of the decision that replaces it")
      .option("--id", given.id, "By default made from the title")
      .option("--date", given.date, "YYYY-MM-DD; by default today")
      .option("--body,--reason", given.body, "Why");
  decisions
      .command("consult", "Find the decisions that bear on an idea",
               [&](const auto& call) { return consult_decisions(call, idea, folder); })
      .option("IDEA", idea, "The idea in a few words, in quotes")
      .required()
      .option("FOLDER", folder, about_folder)
      .takes(usage::Takes::folder);
}

}  // namespace troupe::cli
