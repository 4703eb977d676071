#include "actors/tracer.hpp"

#include <algorithm>

#include <boost/core/demangle.hpp>
#include <caf/mailbox_element.hpp>

#include "messages/actors/follow_ups.hpp"
#include "messages/actors/notifier.hpp"
#include "messages/actors/publisher.hpp"
#include "messages/actors/worker.hpp"

namespace troupe {
namespace {

using Content = caf::type_erased_tuple;

constexpr auto trace_lifetime = std::chrono::seconds(5);
constexpr std::size_t max_entries = 1024;
constexpr std::size_t id_length = 16;

// A reply's type is a nest of templates, in which the first of Troupe's own types says enough.
std::string type_of(const Content& content, bool is_reply) {
  if (content.empty() || content.type(0).second == nullptr) {
    return content.empty() ? "Reply" : caf::to_string(content.type(0));
  }
  constexpr std::string_view ours = "troupe::";
  auto name = boost::core::demangle(content.type(0).second->name());
  if (const auto start = name.find(ours); start != std::string::npos) {
    name.erase(0, start + ours.size());
    name = name.substr(0, name.find_first_of("<>, "));
  }
  if (!is_reply) {
    return name;
  }
  return name == "Failure" ? "Reply" : "Reply(" + name + ')';
}

using MaybeRun = std::optional<RunId>;

// These find the run that a message is about. Of several runs, the first is shown.
MaybeRun run_in(const RunId& run) { return run; }
MaybeRun run_in(const AttemptId& attempt) { return attempt.run; }
MaybeRun run_in(const NewRun& run) { return run.id; }
MaybeRun run_in(const Event& event) { return event.run; }
MaybeRun run_in(const Unsettled& work) { return work.run; }
MaybeRun run_in(const Notification& notification) { return notification.run; }
MaybeRun run_in(const ParentRun& parent) { return parent.attempt.run; }
MaybeRun run_in(const FinishAttempt& finish) { return finish.attempt.run; }

MaybeRun run_in(const RunPrefix& typed) {
  const bool is_id = typed.text.size() <= id_length &&
                     typed.text.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_id ? MaybeRun(RunId{typed.text}) : std::nullopt;
}

template <class T>
MaybeRun run_in(const std::vector<T>& several) {
  return several.empty() ? std::nullopt : run_in(several.front());
}

template <class Message, class Member>
MaybeRun run_at(const Content& content, Member Message::* member) {
  return content.match_elements<Message>() ? run_in(content.get_as<Message>(0).*member)
                                           : std::nullopt;
}

MaybeRun run_of(const Content& content) {
  const auto first = [&](auto... members) {
    MaybeRun run;
    static_cast<void>(((run = run_at(content, members)) || ...));
    return run;
  };
  return first(&Committed::events, &SubmitRuns::runs, &DispatchRun::run, &CancelRun::run,
               &RetryRun::run, &LoseAttempt::attempt, &LoadAssignment::attempt,
               &NoteStarted::attempt, &NoteManualRequired::attempt, &FinishAttempt::attempt,
               &LoadParent::run, &NoteOutbox::parent, &AdvanceLoop::root, &SetAside::run,
               &NoteSettled::work, &MoveChanges::run, &FireTick::run, &NoteNotification::tried,
               &RecordLoss::finish, &OutboxRead::parent, &ReportRead::root, &LayerSettled::work,
               &Posted::notification);
}

bool is_inspection(const Content& content) {
  return content.match_elements<GetStatus>() || content.match_elements<Result<ActorStatus>>();
}

}  // namespace

Inspectable Tracer::enrol(const std::string& name, const std::function<Inspectable()>& start,
                          const std::optional<RunId>& run) {
  std::unique_lock lock(mutex_);
  auto actor = start();
  members_[actor.id()] = {name, run};
  lock.unlock();
  actor->attach_functor([this, id = actor.id()] {
    const std::scoped_lock leaving(mutex_);
    members_.erase(id);
  });
  return actor;
}

void Tracer::note(caf::actor_id actor, caf::mailbox_element& message) {
  const std::scoped_lock lock(mutex_);
  end_lapsed();
  const auto member = members_.find(actor);
  const auto found = member == members_.end() ? traces_.end() : traces_.find(member->second.name);
  const auto& content = message.content();
  if (found == traces_.end() || is_inspection(content)) {
    return;
  }
  auto& trace = found->second;
  if (trace.latest.size() == max_entries) {
    trace.latest.pop_front();
  }
  const auto request = message.mid.request_id().integer_value();
  trace.latest.push_back({wall_time(), type_of(content, message.mid.is_response()),
                          request == 0 ? std::nullopt : std::optional(request),
                          member->second.run ? member->second.run : run_of(content)});
  ++trace.total;
}

Result<TracePage> Tracer::read(const std::string& name, std::optional<std::uint64_t> after) {
  const std::scoped_lock lock(mutex_);
  end_lapsed();
  const bool began = !traces_.contains(name);
  if (began && std::ranges::none_of(members_, [&](auto& m) { return m.second.name == name; })) {
    return fail(Fault::not_found,
                "no actor is called \"" + name + "\"; `troupe actors` lists them");
  }
  auto& trace = traces_[name];
  trace.until = Clock::now() + trace_lifetime;
  on_ = true;
  const auto unseen = trace.total - std::min(after.value_or(trace.total), trace.total);
  const auto kept = std::min<std::uint64_t>(unseen, trace.latest.size());
  return TracePage{trace.total,
                   began,
                   unseen - kept,
                   {trace.latest.end() - static_cast<std::ptrdiff_t>(kept), trace.latest.end()}};
}

void Tracer::end_lapsed() {
  std::erase_if(traces_, [now = Clock::now()](auto& entry) { return entry.second.until < now; });
  on_ = !traces_.empty();
}

}  // namespace troupe
