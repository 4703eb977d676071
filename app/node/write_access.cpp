#include "app/node/write_access.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include <spdlog/spdlog.h>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t parallel_lookups = 8;
constexpr std::size_t max_people = 1000;
constexpr Duration lookup_deadline = 50s;

// Anyone with an account can sign in, and must not be able to use up the token's rate limit.
constexpr std::size_t max_calls_for_strangers_an_hour = 1000;
constexpr Duration max_age_for_strangers = 5min;

std::string key_of_person(const ForgeName& forge, const Person& person) {
  return forge.text + ' ' + person.id + ' ' + person.login;
}

bool writes_anywhere(const auto& rights) {
  return std::ranges::any_of(rights, [](const auto& right) { return right.second.may_write; });
}

Duration max_age_of(const WriteAccess::Question& question, const auto& rights) {
  return writes_anywhere(rights) ? question.max_age
                                 : std::max(question.max_age, max_age_for_strangers);
}

WriteAccess::Answer answer_from(const WriteAccess::Question& question, const auto& rights,
                                Instant now) {
  WriteAccess::Answer answer{{question.forge}, now + question.max_age};
  for (const auto& [repository, right] : rights) {
    if (right.may_write) {
      answer.scope.folded_names.insert(repository);
      answer.checked_until = std::min(answer.checked_until, right.asked_at + question.max_age);
    }
  }
  return answer;
}

std::vector<std::string> unanswered(const WriteAccess::Question& question, const auto& rights) {
  std::vector<std::string> names;
  std::ranges::copy_if(question.repositories, std::back_inserter(names),
                       [&](const auto& name) { return !rights.contains(folded_name(name)); });
  return names;
}

}  // namespace

Duration max_age_for_reading(std::size_t repositories) {
  return std::clamp<Duration>(10s * static_cast<std::int64_t>(repositories), 30s, 30min);
}

// A page makes several requests at once. They share a lane, so only the first asks the forge.
void WriteAccess::ask(Question question, std::function<void(Result<Answer>)> then) {
  if (const auto known = fresh_rights(question); unanswered(question, known).empty()) {
    then(answer_from(question, known, node_.now()));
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

WriteAccess::Rights WriteAccess::fresh_rights(const Question& question) {
  const std::scoped_lock lock(mutex_);
  Rights fresh;
  const auto known = people_.find(key_of_person(question.forge, question.person));
  if (known == people_.end()) {
    return fresh;
  }
  const auto max_age = max_age_of(question, known->second);
  for (const auto& name : question.repositories) {
    const auto right = known->second.find(folded_name(name));
    if (right != known->second.end() &&
        std::chrono::abs(node_.now() - right->second.asked_at) < max_age) {
      fresh.insert(*right);
    }
  }
  return fresh;
}

bool WriteAccess::may_ask_about(const Question& question) {
  const std::scoped_lock lock(mutex_);
  if (std::chrono::abs(node_.now() - hour_began_) >= 1h) {
    hour_began_ = node_.now();
    calls_for_strangers_ = 0;
  }
  const auto known = people_.find(key_of_person(question.forge, question.person));
  return calls_for_strangers_ < max_calls_for_strangers_an_hour ||
         (known != people_.end() && writes_anywhere(known->second));
}

void WriteAccess::remember(const Question& question, const Rights& learnt, std::size_t calls) {
  const std::scoped_lock lock(mutex_);
  if (people_.size() >= max_people) {
    std::erase_if(people_, [](const auto& person) { return !writes_anywhere(person.second); });
  }
  auto& rights = people_[key_of_person(question.forge, question.person)];
  for (const auto& [repository, right] : learnt) {
    rights[repository] = right;
  }
  calls_for_strangers_ += writes_anywhere(rights) ? 0 : calls;
}

// A repository that is gone, or that the token may not ask about, is one where nobody writes.
ForgeResult<bool> WriteAccess::may_write(const Question& question, const std::string& repository) {
  auto allowed = with_api(forges_, question.forge, *node_.config.get(), [&](forges::Api& api) {
    return api.may_trigger({{repository}}, question.person);
  });
  if (allowed || allowed.error().kind == ForgeError::Kind::transient) {
    return allowed;
  }
  spdlog::warn("{} is not shown {}: {}", question.person.login, repository,
               allowed.error().message);
  return false;
}

Result<WriteAccess::Answer> WriteAccess::look_up(const Question& question) {
  auto rights = fresh_rights(question);
  const auto names = unanswered(question, rights);
  if (!names.empty() && !may_ask_about(question)) {
    return fail(Fault::unavailable,
                "too many people without write access have signed in; try again within the hour");
  }
  std::vector<ForgeResult<bool>> answers(names.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() < std::min(parallel_lookups, names.size())) {
    workers.emplace_back([&] {
      for (auto at = next++; at < names.size(); at = next++) {
        answers[at] = may_write(question, names[at]);
      }
    });
  }
  workers.clear();
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (answers[at]) {
      rights[folded_name(names[at])] = {*answers[at], node_.now()};
    }
  }
  remember(question, rights, names.size());
  if (const auto failed = std::ranges::find_if(answers, [](const auto& one) { return !one; });
      failed != answers.end()) {
    spdlog::warn("cannot tell where {} may write: {}", question.person.login,
                 failed->error().message);
    return fail(Fault::unavailable, "the forge does not say where you may write; try again soon");
  }
  return answer_from(question, rights, node_.now());
}

}  // namespace troupe
