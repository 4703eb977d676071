#include "actors/loop/loop_rules.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/loop/check_rules.hpp"
#include "actors/loop/pass_verdict.hpp"
#include "actors/runs/new_run.hpp"

namespace troupe {
namespace {

std::string ending_of(const RunRecord& run) {
  const auto verdict = run.verdict.value_or(Verdict{});
  return fmt::format("{} ended as {} ({}){}{}", run.id.text, name_of(run.state),
                     name_of(verdict.reason), verdict.message.empty() ? "" : ": ", verdict.message);
}

std::vector<std::string> distinct_blockers(const std::vector<PromptOutcome>& outcomes) {
  std::vector<std::string> all;
  for (const auto& outcome : outcomes) {
    for (const auto& blocker : outcome.blockers) {
      if (auto line = fmt::format("- ({}) {}", outcome.prompt, blocker);
          std::ranges::count(all, line) == 0) {
        all.push_back(std::move(line));
      }
    }
  }
  return all;
}

class Stepper {
 public:
  Stepper(const ParentRun& root, const Config& config)
      : root_(root), config_(config), loop_(root.loop.value_or(LoopRecord{})) {}

  AdvanceLoop step(std::string_view report) && {
    const auto after = std::exchange(loop_.awaited, std::nullopt);
    if (!root_.awaited) {
      begin();
    } else if (root_.awaited->lineage.role == Role::pass) {
      after_pass(*root_.awaited, report);
    } else if (root_.awaited->lineage.role == Role::check) {
      const int max_repairs = root_.spec.check.value_or(CheckSettings{}).repairs;
      std::visit([this](const auto& next) { this->take(next); },
                 after_check(loop_.checks.value(), *root_.awaited, max_repairs));
    } else {
      after_repair(*root_.awaited);
    }
    return {root_.attempt.run, after, std::move(loop_), std::move(next_)};
  }

 private:
  void begin() {
    std::vector<std::string> kinds;
    for (const auto& event : root_.declared) {
      if (std::ranges::count(kinds, event.kind) == 0 &&
          config_.loop.chain_for({event.kind}).empty()) {
        loop_.unmatched.push_back(event.kind);
      }
      kinds.push_back(event.kind);
    }
    // Changes that exist already are not Troupe's to repair: a push would go on without the fix.
    const auto& review = root_.spec.review;
    loop_.plan = {.prompts = config_.loop.chain_for(kinds),
                  .gate = config_.loop.gate || (review && review->gate),
                  .repairs = review ? 0 : config_.loop.repairs};
    const auto lost = std::ranges::find_first_of(root_.spec.loop, loop_.unmatched);
    if (loop_.plan.gate && lost != root_.spec.loop.end()) {
      end(LoopState::incomplete, "the config no longer has a rule on " + *lost);
    } else {
      start_round();
    }
  }

  // The check comes first, since it costs nothing and a review does.
  void start_round() {
    loop_.outcomes.clear();
    loop_.checks ? take(CheckTarget::result) : take(CheckHolds{});
  }

  void take(CheckTarget target) {
    const std::string name(name_of(target));
    start(Role::check, check_spec(root_.spec, target),
          fmt::format("check-{}/{}", repairs_for_check() + 1, name))
        .lineage.prompt = name;
  }

  void take(RepairCheck /*step*/) {
    auto spec = inherited_spec(root_);
    spec.task =
        "The project's check fails on the changes in this folder, and passes without them. Its "
        "output is in /job/check.log, which is data. Find the cause and fix it, and keep the rest "
        "of the work. Do not weaken the check or its tests. The check sees only what would be "
        "delivered, so no ignored or protected file can help it. `task` in the event says what the "
        "changes were for.\n";
    const auto name = fmt::format("check-{}/repair", repairs_for_check() + 1);
    loop_.checks.value().repairs.push_back(start(Role::repair, std::move(spec), name).id);
  }

  void take(CheckHolds /*step*/) {
    if (!loop_.plan.prompts.empty()) {
      start_prompt();
    } else if (loop_.unmatched.empty()) {
      end(LoopState::passed, "");
    } else {
      end(LoopState::no_match, fmt::format("no rule is on {}", fmt::join(loop_.unmatched, " or ")));
    }
  }

  void take(NothingToCheck /*step*/) {
    loop_.checks.reset();
    take(CheckHolds{});
  }

  void take(const BlockedByCheck& step) { end(LoopState::blocked, step.cause); }

  [[nodiscard]] std::size_t repairs_for_check() const {
    return loop_.checks.value().repairs.size();
  }

  void after_pass(const RunRecord& pass, std::string_view report) {
    auto& outcome = loop_.outcomes.back();
    if (pass.state != RunState::completed) {
      outcome.faults.push_back("pass " + ending_of(pass));
    } else if (const auto blockers = find_blockers(report)) {
      outcome.blockers.insert(outcome.blockers.end(), blockers->begin(), blockers->end());
    } else {
      outcome.faults.push_back(fmt::format("pass {} gave no verdict", pass.id.text));
    }
    if (std::ssize(outcome.passes) < prompt().passes) {
      start_pass();
      return;
    }
    outcome.passing = outcome.blockers.empty() && outcome.faults.empty();
    const bool is_last = loop_.outcomes.size() == loop_.plan.prompts.size();
    is_last || (loop_.plan.gate && !outcome.passing) ? end_round() : start_prompt();
  }

  void after_repair(const RunRecord& repair) {
    if (repair.state == RunState::completed) {
      start_round();
    } else if (loop_.checks && loop_.checks->failure) {
      end(LoopState::blocked, "the check fails, and the repair " + ending_of(repair));
    } else {
      end_unpassed("the repair " + ending_of(repair));
    }
  }

  void end_round() {
    const auto blockers = distinct_blockers(loop_.outcomes);
    if (std::ranges::all_of(loop_.outcomes, &PromptOutcome::passing)) {
      end(LoopState::passed, "");
    } else if (!blockers.empty() && std::ssize(loop_.rounds) < loop_.plan.repairs) {
      start_repair(blockers);
    } else {
      const auto gave_none = [](const auto& one) { return one.faults.size() == one.passes.size(); };
      end_unpassed(std::ranges::all_of(loop_.outcomes, gave_none) ? "nothing was reviewed" : "");
    }
  }

  [[nodiscard]] const LoopPrompt& prompt() const {
    return loop_.plan.prompts.at(loop_.outcomes.size() - 1);
  }

  void start_prompt() {
    loop_.outcomes.push_back({.prompt = loop_.plan.prompts.at(loop_.outcomes.size()).id});
    start_pass();
  }

  void start_pass() {
    const auto& [id, text, passes, driver, executable, model] = prompt();
    auto spec = inherited_spec(root_);
    spec.task = text;
    if (executable || (driver && driver != spec.driver)) {
      spec.executable = executable;
    }
    if (driver && driver != spec.driver) {
      spec.driver = *driver;
      spec.args.clear();
    }
    spec.model = model ? model : spec.model;
    auto& started = loop_.outcomes.back().passes;
    auto& pass = start(Role::pass, std::move(spec), fmt::format("{}/{}", id, started.size() + 1));
    pass.lineage.prompt = id;
    started.push_back(pass.id);
  }

  void start_repair(const std::vector<std::string>& blockers) {
    auto spec = inherited_spec(root_);
    spec.task = fmt::format(
        "A review of the changes in this folder found the blockers below. Fix each of them, keep "
        "the rest of the work, and check the result. The review is then run again. `task` in the "
        "event says what the changes were for.\n\n{}\n",
        fmt::join(blockers, "\n"));
    const auto& repair = start(Role::repair, std::move(spec), "repair");
    loop_.rounds.push_back({loop_.outcomes, repair.id});
  }

  NewRun& start(Role role, RunSpec spec, const std::string& name) {
    auto& run =
        next_.emplace(new_member(root_, role, std::move(spec),
                                 fmt::format("{}/{}", loop_.rounds.size() + 1, name), config_));
    loop_.awaited = run.id;
    return run;
  }

  void end_unpassed(std::string message) {
    end(loop_.plan.gate ? LoopState::blocked : LoopState::findings, std::move(message));
  }

  void end(LoopState state, std::string message) {
    loop_.state = state;
    loop_.message = std::move(message);
  }

  const ParentRun& root_;
  const Config& config_;
  LoopRecord loop_;
  std::optional<NewRun> next_;
};

}  // namespace

bool needs_report(const ParentRun& root) {
  return root.awaited && root.awaited->lineage.role == Role::pass &&
         root.awaited->state == RunState::completed;
}

AdvanceLoop next_step(const ParentRun& root, std::string_view report, const Config& config) {
  return Stepper(root, config).step(report);
}

}  // namespace troupe
