#include "app/chains/commands.hpp"
#include "app/cli/command_groups.hpp"

namespace troupe::cli {
namespace {

constexpr const char* about_folder = "The workspace; by default the current folder";
constexpr const char* about_kind = "A kind of change, such as major-change";

void add_review_options(Syntax command, ReviewOptions& given) {
  command.option("FOLDER", given.folder, about_folder)
      .existing_folder()
      .option("--base", given.base, "Review what changed since this revision; by default upstream")
      .flag("--gate", given.gate, "Stop at the first prompt that does not pass, as blocked")
      .option("--driver", given.driver, "The runtime driver of the passes")
      .option("--executable", given.executable, "The program that the driver starts")
      .takes(usage::Takes::file)
      .option("--model", given.model, "PROVIDER/MODEL");
}

void add_loop_commands(Syntax loop) {
  auto& kind = loop.keep<std::string>();
  auto& summary = loop.keep<std::optional<std::string>>();
  auto& given = loop.keep<ReviewOptions>();
  loop.command("matches", "Show the prompts that a kind of change leads to, and run nothing",
               [&](const auto& call) { return loop_matches(call, kind); })
      .option("KIND", kind, about_kind)
      .required();
  add_review_options(
      loop.command("run", "Review a folder's changes, and wait for the verdict",
                   [&](const auto& call) { return loop_run(call, kind, summary, given); })
          .option("KIND", kind, about_kind)
          .required()
          .option("--summary", summary, "What the changes are for"),
      given);
  add_review_options(loop.command("watch", "Review for each event on standard input, as JSON lines",
                                  [&](const auto& call) { return loop_watch(call, given); }),
                     given);
}

void add_decision_commands(Syntax decisions) {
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

void add_dispatch_commands(Syntax troupe) {
  auto& order = troupe.keep<DispatchOrder>();
  troupe
      .command("dispatch", "Submit a run with an agent's rights, and do not wait",
               [&](const auto& call) { return dispatch(call, order); })
      .option("FOLDER", order.folder, "A workspace under `dispatch.roots`")
      .takes(usage::Takes::folder)
      .required()
      .option("--flow", order.flow, "A flow that has `ai-trigger: allow`")
      .required()
      .option("--task", order.task, "What to do")
      .required();
  troupe.command("mcp", "Serve an agent by the Model Context Protocol, on input and output",
                 serve_mcp);
}

}  // namespace

void add_chain_commands(Syntax troupe) {
  add_loop_commands(troupe.command("loop", "Put changes through the chain of reviews"));
  add_decision_commands(troupe.command("decisions", "Read and add to DECISIONS.md"));
  add_dispatch_commands(troupe);
  auto& format = troupe.keep<std::string>();
  troupe
      .command("graph", "Draw triggers, flows, commands, chains and reviews",
               [&](const auto& call) { return show_graph(call, format); })
      .option("--format", format, "By default mermaid")
      .one_of({"mermaid", "dot"});
}

}  // namespace troupe::cli
