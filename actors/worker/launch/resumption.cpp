#include "actors/worker/launch/resumption.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/checkout/continued_checkout.hpp"
#include "drivers/actions/action_file.hpp"
#include "drivers/agents/agent.hpp"
#include "drivers/attempts/inbox.hpp"
#include "drivers/attempts/logs.hpp"
#include "drivers/attempts/outbox.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// An agent that is killed may leave half a line, which is dropped. Some agents skip what they
// cannot read, and would then go on without their task, so any other damage is found here.
tl::expected<std::string, std::string> read_conversation(const AttemptFolder& attempt) {
  constexpr std::size_t max_bytes = 64UL << 20;
  auto text = read_regular_file(attempt.conversation(), max_bytes).value_or("");
  if (text.size() >= max_bytes) {
    return tl::unexpected<std::string>("it has 64 MiB or more");
  }
  text.resize(text.rfind('\n') + 1);
  if (text.empty()) {
    return tl::unexpected<std::string>("this node does not have it");
  }
  const auto is_record = [](std::string_view line) {
    return line.empty() || (line.starts_with('{') && line.ends_with('}'));
  };
  if (!std::ranges::all_of(reading::split(text, '\n'), is_record)) {
    return tl::unexpected<std::string>("its file is damaged");
  }
  return text;
}

void add_conversation(LaunchContext& context) {
  const auto& job = context.job;
  const bool resumes = job.forge_context && job.spec.about && job.spec.about->resume;
  auto source = resumes ? job.forge_context->resumes : std::nullopt;
  source = job.earlier ? job.earlier->attempt : source;
  if (!source || !context.driver.protocol || !keeps_conversation(context)) {
    return;
  }
  auto text = job.starts_afresh ? tl::unexpected<std::string>("the agent could not load it")
                                : read_conversation({context.config.state, *source});
  auto& [conversation, briefing, messages_known] = context.resumption;
  briefing.resumes = text.has_value();
  if (text) {
    conversation = std::move(*text);
    // A message may have been given to a later attempt, whose conversation is not gone on with.
    messages_known =
        job.earlier ? std::min(job.messages_given, last_message_of({context.config.state, *source}))
                    : 0;
  } else {
    briefing.note = "the earlier conversation was not resumed, since " + text.error() +
                    ", so the agent started afresh";
  }
}

std::string what_has_happened(const LaunchContext& context) {
  const auto& earlier = context.job.earlier.value();
  if (earlier.end.reason == Reason::question) {
    return "You asked a question, and the run has waited for a person. If no answer follows, use "
           "your own judgement.";
  }
  if (earlier.held_back && earlier.end.state == RunState::completed) {
    return fmt::format("The work was not accepted. Read why in {}, and put that right.",
                       context.folder.earlier_run().string());
  }
  if (earlier.end.state == RunState::completed) {
    return "You had finished, and are now asked to go on.";
  }
  return earlier.end.reason == Reason::steered
             ? "You were paused for a message."
             : fmt::format("You were stopped ({}) before you had finished.",
                           name_of(earlier.end.reason));
}

std::string account_of(const LaunchContext& context, const std::string& task) {
  constexpr std::size_t log_bytes = 64UL << 10;
  const auto& earlier = context.job.earlier.value();
  auto text =
      fmt::format("# The task\n\n{}\n\n# How the earlier work ended\n\n{} ({}) {}\n", task,
                  name_of(earlier.end.state), name_of(earlier.end.reason), earlier.end.message);
  const auto loop = earlier.held_back.value_or(LoopRecord{});
  text += loop.message.empty() ? "" : '\n' + loop.message + '\n';
  for (const auto& outcome : loop.outcomes) {
    for (const auto& blocker : outcome.blockers) {
      text += fmt::format("\n- The review `{}` found: {}\n", outcome.prompt, blocker);
    }
  }
  if (loop.checks && loop.checks->failure) {
    text += "\n# The end of the check's log\n\n" +
            read_log_end(AttemptFolder(context.config.state, *loop.checks->failure).stdout_log(),
                         log_bytes);
  }
  return text;
}

// Files of several runs may have one name, and a leading zero keeps their number.
void carry_files(const PendingFiles& pending, const LaunchContext& context,
                 AttemptFiles& attempt_files) {
  const auto outbox = read_outbox_files({context.config.state, pending.attempt}).value_or(Outbox{});
  for (const auto* series : {&outbox.actions, &outbox.requests, &outbox.events}) {
    for (auto [name, bytes] : series->first) {
      if (!bytes || !name.starts_with(pending.prefix) || question_in(*bytes)) {
        continue;
      }
      while (!attempt_files.files.try_emplace(context.folder.outbox() / name, *bytes).second) {
        name.insert(name.find('-') + 1, "0");
      }
    }
  }
}

}  // namespace

Checked<Done> add_earlier_work(LaunchContext& context) {
  const auto& job = context.job;
  const auto& state = context.config.state;
  context.resumption.briefing.messages = static_cast<int>(job.messages.size());
  add_conversation(context);
  if (!job.earlier || !job.earlier->files) {
    return Done{};
  }
  const AttemptFolder base(state, *job.earlier->files);
  std::error_code ignored;
  if (!std::filesystem::exists(base.root(), ignored)) {
    return refuse(Reason::launch_failed,
                  fmt::format("the files of run {} are gone from this node; start a new run",
                              job.earlier->root.text));
  }
  const bool is_on_other_checkout = job.spec.hosted && job.earlier->root != job.lineage.root;
  if (is_on_other_checkout &&
      std::filesystem::exists(CheckoutFolder(state, job.earlier->root).baseline(), ignored)) {
    return refuse(Reason::sandbox_unavailable,
                  fmt::format("run {0} had no sandbox, so its work can go on only from a branch; "
                              "publish it with `troupe apply {0}` first",
                              job.earlier->root.text));
  }
  if (!is_on_other_checkout || has_files_to_continue(*job.earlier, state)) {
    context.base = base;
  }
  return Done{};
}

std::string prompt_after_earlier_work(const LaunchContext& context, const std::string& task) {
  const auto& job = context.job;
  const bool remembers = job.earlier && context.resumption.conversation;
  std::vector<std::string> parts;
  if (remembers) {
    parts.push_back(fmt::format(
        "{} Go on from there, and do not repeat what is done. Your changes are in {}. Ignored "
        "files, HOME, /tmp and running commands may be gone. Your outbox is now {}, and the task "
        "is repeated in {}.",
        what_has_happened(context), context.workspace.string(), context.folder.outbox().string(),
        context.folder.earlier_run().string()));
  } else {
    parts.push_back(task);
  }
  if (job.earlier && !remembers) {
    parts.push_back(fmt::format(
        "An earlier run has worked on this task, and you have its changes but not its "
        "conversation. See what it has done, and go on from there. {} says how it ended.",
        context.folder.earlier_run().string()));
  }
  for (const auto& message : job.messages) {
    if (message.number > context.resumption.messages_known) {
      parts.push_back(message_text(context.folder, message));
    }
  }
  return fmt::to_string(fmt::join(parts, "\n\n"));
}

void plan_earlier_files(const LaunchContext& context, const std::string& task,
                        AttemptFiles& attempt_files) {
  const auto& [job, folder] = std::tie(context.job, context.folder);
  const auto& briefing = context.resumption.briefing;
  if (briefing.messages > 0 || briefing.resumes || !briefing.note.empty()) {
    attempt_files.files[folder.briefing()] = encode_briefing(briefing);
  }
  if (has_inbox(context)) {
    attempt_files.folders.push_back(folder.inbox());
  }
  if (job.earlier) {
    attempt_files.files[folder.earlier_run()] = account_of(context, task);
    for (const auto& pending : job.earlier->pending) {
      carry_files(pending, context, attempt_files);
    }
  }
}

bool has_inbox(const LaunchContext& context) {
  return (context.driver.protocol && keeps_conversation(context)) || !context.job.messages.empty();
}

}  // namespace troupe
