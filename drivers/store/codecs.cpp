#include "drivers/store/codecs.hpp"

#include "drivers/json.hpp"
#include "drivers/network_json.hpp"
#include "drivers/resources_json.hpp"
#include "drivers/setup_json.hpp"
#include "messages/deliveries.hpp"
#include "messages/polling.hpp"
#include "messages/publication.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SecretRef, source, name, arguments, cwd)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelRef, provider, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mount, path, writable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReviewRequest, diff, gate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RepositoryRef, full_name, locator)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Subject, repository, kind, number, in_project)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Person, id, login, is_bot)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RemarkPlace, path, line, start_line, hunk, thread,
                                                review, is_resolved, is_on_old_side)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Comment, id, author, body, created_at, place,
                                                attachments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Review, id, state, body, author, submitted_at,
                                                remarks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CiCheck, name, state, description, url, log_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ActionLimits, labels, issues)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(NeededLabels, any, all)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PullHead, branch, commit, fetch_ref, from_fork, base_branch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LaterEdit, suspects, is_push, is_guess)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Hindsight, undone, standing_labels, edits,
                                                repeated_labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TestedCommit, commit, since, found_at, checked_at,
                                                has_ended, reported)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NewestUpdate, at, seen_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PollCursor, floor, since, ci_since, newest,
                                                is_on_last_look, versions, stored, commits,
                                                pulls_listed_at, default_commit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ForgeEvent, type, event, action, subject, title,
                                                body, url, actor, labels, labels_before, head,
                                                change, comment, review, identity, at, polled,
                                                is_closed, is_draft, assignees, is_own_pull,
                                                failed_checks, conflicts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FiredEvent, delivery, event, is_request)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(HostedRepository, forge, repository, branch,
                                                publish, while_open, actions, context)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunSubject, subject, title, rule, resume,
                                                was_closed, for_stranger, labels, status, commit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RuleResult, trigger, matches, why)

}  // namespace troupe

template <>
struct nlohmann::adl_serializer<troupe::RunId> {
  static void to_json(json& out, const troupe::RunId& id) { out = id.text; }
  static void from_json(const json& in, troupe::RunId& id) { in.get_to(id.text); }
};

template <>
struct nlohmann::adl_serializer<troupe::Command> {
  static void to_json(json& out, const troupe::Command& command) { out = command.text(); }
  static troupe::Command from_json(const json& in) {
    return troupe::Command::parse(in.get<std::string>()).value();
  }
};

template <>
struct nlohmann::adl_serializer<troupe::EnvValue> {
  static void to_json(json& out, const troupe::EnvValue& value) {
    std::visit([&](const auto& alternative) { out = alternative; }, value);
  }
  static void from_json(const json& in, troupe::EnvValue& value) {
    if (in.is_string()) {
      value = in.get<std::string>();
    } else {
      value = in.get<troupe::SecretRef>();
    }
  }
};

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SetupSettings, run, key, network, env, max_age,
                                                timeout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CheckSettings, run, tests, repairs, timeout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(McpServer, command, args, env, url, headers,
                                                start_timeout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SpendingLimits, turns, tokens, usd)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(
    RunSpec, flow, task, command, folder, driver, executable, model, timeout, silence, attempts,
    retry_delay, retry_lost, env, skills_dir, extensions, packages, args, mcp, max_turns,
    max_tokens, max_cost_usd, network, mounts, image, allow_changes, reveal, loop, node,
    provider_wait, limits, review, hosted, about, when, setup, check, checks, payload, first_limits)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Unlisted, files, withheld, conflicts, hidden)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Changes, state, files, withheld, conflicts, hidden,
                                                branch, other_branches, pull_request, draft,
                                                message, unlisted)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ChainRefusal, file, reason, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Declaration, kind, summary, paths, meta, by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AttemptId, run, number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CheckRecord, command, change, base, tests_only,
                                                result, has_tried_base, failure, repairs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LoopPrompt, id, text, passes, driver, executable,
                                                model)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LoopPlan, prompts, gate, repairs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PromptOutcome, prompt, passes, blockers, faults,
                                                passing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RepairRound, outcomes, repair)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LoopRecord, state, message, plan, unmatched,
                                                outcomes, rounds, awaited, checks)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ActionFile, name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LabelEdit, subject, add, remove)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ActionProgress, done, labels, failed_labels,
                                                blocking, results, refusals, is_over)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ShownProgress, comment_digest, pending_commit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Shipment, changes, commit, other_commits,
                                                issue_branch, patch, pull_number, updates_pull,
                                                is_stacked, pushed, actions)

template <class T>
std::string encode(const T& value) {
  return to_text(Json(value));
}

template <class T>
std::optional<T> decode(std::string_view text) {
  return text.empty() ? std::nullopt : from_text<T>(text);
}

// Earlier releases stored a spec's network in two keys of the spec itself.
template <>
std::optional<RunSpec> decode(std::string_view text) {
  try {
    const auto json = Json::parse(text);
    auto spec = json.get<RunSpec>();
    spec.network.open = json.value("open_network", spec.network.open);
    spec.network.hosts = json.value("hosts", spec.network.hosts);
    return spec;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

template std::string encode(const RunSpec&);
template std::string encode(const std::vector<std::string>&);
template std::string encode(const Changes&);
template std::string encode(const LoopRecord&);
template std::string encode(const SetupRecord&);
template std::string encode(const FiredEvent&);
template std::string encode(const Shipment&);
template std::string encode(const ForgeEvent&);
template std::string encode(const PollCursor&);
template std::string encode(const ShownProgress&);
template std::string encode(const std::vector<ActionFile>&);
template std::string encode(const std::vector<Comment>&);
template std::string encode(const std::vector<RuleResult>&);
template std::string encode(const std::vector<ChainRefusal>&);
template std::string encode(const std::vector<Declaration>&);

template std::optional<std::vector<std::string>> decode(std::string_view);
template std::optional<Changes> decode(std::string_view);
template std::optional<LoopRecord> decode(std::string_view);
template std::optional<SetupRecord> decode(std::string_view);
template std::optional<FiredEvent> decode(std::string_view);
template std::optional<Shipment> decode(std::string_view);
template std::optional<ForgeEvent> decode(std::string_view);
template std::optional<PollCursor> decode(std::string_view);
template std::optional<ShownProgress> decode(std::string_view);
template std::optional<std::vector<ActionFile>> decode(std::string_view);
template std::optional<std::vector<Comment>> decode(std::string_view);
template std::optional<std::vector<RuleResult>> decode(std::string_view);
template std::optional<std::vector<ChainRefusal>> decode(std::string_view);
template std::optional<std::vector<Declaration>> decode(std::string_view);

}  // namespace troupe
