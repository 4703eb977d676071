#include "app/node/write_access.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include <spdlog/spdlog.h>

#include "app/node/call.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t people_at_once = 4;
constexpr std::size_t max_waiting_questions = 64;
constexpr std::size_t calls_at_once = 8;
constexpr std::size_t max_people = 1000;
constexpr Duration lookup_deadline = 50s;

// Anyone with an account can sign in, and must not be able to use up the token's rate limit.
constexpr std::size_t max_calls_for_strangers_an_hour = 1000;

std::string key_of_person(const ForgeName& forge, const Person& person) {
  return forge.text + ' ' + person.id + ' ' + person.login;
}

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() < std::min(calls_at_once, count)) {
    workers.emplace_back([&] {
      for (auto at = next++; at < count; at = next++) {
        work(at);
      }
    });
  }
}

}  // namespace

WriteAccess::WriteAccess(caf::actor_system& system, const NodeContext& node)
    : system_(system), node_(node), threads_(system, people_at_once, max_waiting_questions) {}

// A page makes several requests at once. They share a lane, so only the first asks the forge.
void WriteAccess::ask(Question question, std::function<void(Result<CheckedScope>)> then) {
  const auto known = rights_of(question);
  if (due_for_asking(known, question.repositories, question.purpose, node_.now()).empty()) {
    then(scope_among(known, question.forge, question.repositories));
    return;
  }
  auto lane = key_of_person(question.forge, question.person);
  threads_.post({[this, asked = std::move(question), then]() -> RequestThreads::Reply {
                   return [then, answer = look_up(asked)] { then(answer); };
                 },
                 [then](const Failure& failure) { then(tl::unexpected(failure)); }, lookup_deadline,
                 std::move(lane)});
}

void WriteAccess::forget(const ForgeName& forge, const Person& person) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = people_.find(key_of_person(forge, person)); known != people_.end()) {
    for (auto& [repository, right] : known->second) {
      right.asked_at = {};
    }
  }
}

KnownRights WriteAccess::rights_of(const Question& question) {
  const std::scoped_lock lock(mutex_);
  const auto known = people_.find(key_of_person(question.forge, question.person));
  return known == people_.end() ? KnownRights() : known->second;
}

bool WriteAccess::has_room_for_a_stranger() {
  const std::scoped_lock lock(mutex_);
  if (std::chrono::abs(node_.now() - hour_began_) >= 1h) {
    hour_began_ = node_.now();
    calls_for_strangers_ = 0;
  }
  return calls_for_strangers_ < max_calls_for_strangers_an_hour;
}

void WriteAccess::remember(const Question& question, const KnownRights& rights, std::size_t calls) {
  const std::scoped_lock lock(mutex_);
  if (people_.size() >= max_people) {
    std::erase_if(people_, [](const auto& person) { return !writes_anywhere(person.second); });
  }
  people_[key_of_person(question.forge, question.person)] = rights;
  calls_for_strangers_ += writes_anywhere(rights) ? 0 : calls;
}

bool WriteAccess::was_identified(const RepositoryName& name) {
  const std::scoped_lock lock(mutex_);
  return !identified_.emplace(name.forge, folded_name(name.repository)).second;
}

// Runs are stored under a repository's name, which may since have passed to another repository.
ForgeResult<std::optional<Instant>> WriteAccess::identify(forges::Api& api,
                                                          const RepositoryName& name) {
  return api.details({name.repository}).and_then([&](const forges::RepositoryDetails& details) {
    return call_and_wait(system_, node_.store, NoteRepositoryId{name, details.id})
        .map_error([](const Failure& failure) { return ForgeError{.message = failure.message}; });
  });
}

// A repository that is gone, or that the token may not ask about, is one where nobody writes.
Right WriteAccess::ask_forge(const Question& question, const std::string& repository,
                             Right before) {
  const RepositoryName name{question.forge, repository};
  const auto right = with_api(forges_, question.forge, *node_.config.get(), [&](forges::Api& api) {
    return api.may_trigger({{repository}}, question.person).and_then([&](bool may_write) {
      const bool is_new = may_write && !before.may_write.value_or(false);
      return (!was_identified(name) || is_new ? identify(api, name) : before.reused_at)
          .map([&](auto reused_at) { return Right{may_write, node_.now(), reused_at}; });
    });
  });
  if (right) {
    return *right;
  }
  spdlog::warn("{} is not shown {}: {}", question.person.login, repository, right.error().message);
  const bool may_pass = right.error().kind == ForgeError::Kind::transient;
  return {may_pass ? std::nullopt : std::optional(false), node_.now()};
}

Result<CheckedScope> WriteAccess::look_up(const Question& question) {
  auto rights = rights_of(question);
  const auto names = due_for_asking(rights, question.repositories, question.purpose, node_.now());
  if (!names.empty() && !writes_anywhere(rights) && !has_room_for_a_stranger()) {
    return fail(Fault::unavailable,
                "too many people without write access have signed in; try again within the hour");
  }
  for (const auto& name : names) {
    rights.try_emplace(folded_name(name));
  }
  for_each_in_parallel(names.size(), [&](std::size_t at) {
    auto& right = rights.at(folded_name(names[at]));
    right = ask_forge(question, names[at], right);
  });
  remember(question, rights, names.size());
  return scope_among(rights, question.forge, question.repositories);
}

}  // namespace troupe
