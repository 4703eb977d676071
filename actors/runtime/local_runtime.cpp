#include "actors/runtime/local_runtime.hpp"

#include <mutex>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <spdlog/spdlog.h>

#include "actors/exec/exec_launcher.hpp"
#include "actors/runtime/call_after.hpp"
#include "actors/runtime/keeper_monitor.hpp"
#include "actors/runtime/lanes.hpp"
#include "actors/worker/launch/attempt_launcher.hpp"
#include "drivers/attempts/inbox.hpp"
#include "drivers/attempts/outbox.hpp"
#include "drivers/housekeeping/housekeeper.hpp"
#include "drivers/housekeeping/leftovers.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/workspace.hpp"

namespace troupe {

namespace asio = boost::asio;
using namespace std::chrono_literals;

namespace {

// A launch mostly waits for the disk and for its keeper.
constexpr std::size_t pool_threads = 4;

// Each kind of lane has its own threads, so that stalled fetches cannot take those of publishing.
constexpr Lanes::Limits lane_limits{.threads = 64, .idle_time = 10s};

// A bug on one of these threads is for the asking actor to deal with.
template <class Work>
std::invoke_result_t<Work> guarded(Work work) {
  try {
    return work();
  } catch (const std::exception& bug) {
    return fail(Fault::internal, bug.what());
  }
}

class LocalRuntime final : public Runtime {
 public:
  LocalRuntime(Host host, std::filesystem::path state)
      : host_(std::move(host)), state_(std::move(state)) {}

  void start_or_adopt(Assignment job, std::shared_ptr<const Config> config,
                      std::function<void(Result<AttemptStatus>)> then) override {
    const bool may_check_out = job.forge_context && !job.began && !job.cancel_requested;
    const auto forge = may_check_out ? job.spec.hosted : std::nullopt;
    const auto attempt = job.attempt;
    const bool has_folder = job.spec.folder.has_value();
    auto work = [this, job = std::move(job), config = std::move(config), then] {
      auto observed = guarded([&] { return start_or_adopt_attempt(job, *config, services_); });
      if (observed && std::holds_alternative<Evidence>(*observed)) {
        housekeeper_.clear_after(folder_of(job.attempt));
      }
      then(std::move(observed));
    };
    if (!forge) {
      has_folder ? post_for_folder(label(attempt), std::move(work))
                 : asio::post(pool_, std::move(work));
      return;
    }
    // A session whose checkout is dropped looks again, and as it is cancelled it needs no lane.
    post({ForgeLane::Kind::checkout, forge->forge, forge->repository.full_name},
         {.run = std::move(work), .id = label(attempt), .dropped = [then] {
            then(Transitioning{});
          }});
  }

  void with_forge(const ForgeLane& lane,
                  std::function<void(ForgeClients&, const Host&)> work) override {
    post(lane, {.run = [this, work = std::move(work)] { work(forges_, host_); }});
  }

  void read_outbox(const ParentRun& parent, std::function<void(Result<Outbox>)> then) override {
    asio::post(pool_, [attempt = folder_of(parent.attempt), first = folder_of(parent.first),
                       then = std::move(then)] {
      then(guarded([&] { return troupe::read_outbox(attempt, first); }));
    });
  }

  void read_report(const AttemptId& attempt,
                   std::function<void(Result<std::string>)> then) override {
    asio::post(pool_, [folder = folder_of(attempt), then = std::move(then)] {
      then(guarded([&] { return read_report_end(folder); }));
    });
  }

  void settle(const Unsettled& work, std::function<void(Result<Changes>)> then) override {
    post_for_folder(work.folder, [this, work, then = std::move(then)] {
      for (const auto& attempt : work.superseded) {
        // Pruning removes what is left.
        static_cast<void>(remove_tree(folder_of(attempt).layer()));
      }
      then(guarded([&] { return settle_layer(folder_of(work.layer).layer(), work.intent); }));
    });
  }

  void watch(const AttemptId& attempt, std::function<void()> then) override {
    keepers_.watch(folder_of(attempt), std::move(then));
  }

  void watch_setup(const std::filesystem::path& build, std::function<void()> then) override {
    keepers_.watch(AttemptFolder(build), std::move(then));
  }

  void read_meter(const AttemptId& attempt, std::function<void(Meter)> then) override {
    asio::post(pool_, [file = folder_of(attempt).record(), then = std::move(then)] {
      const auto record = read_record(file, WorkerKind::plain).value_or(std::nullopt);
      then(record.value_or(KeeperRecord{}).meter.value_or(Meter{}));
    });
  }

  // The pool's threads may all be busy with launches, and a message must not wait for those.
  void pass_messages(const AttemptId& attempt, std::vector<Message> messages,
                     std::function<void(Result<Done>)> then) override {
    asio::post(messaging_, [folder = folder_of(attempt), messages = std::move(messages),
                            then = std::move(then)] { then(fill_inbox(folder, messages)); });
  }

  void stop(const AttemptId& attempt) override {
    checkout_lanes_.cancel(label(attempt));
    keepers_.stop(folder_of(attempt));
  }

  void remove_folders(std::vector<AttemptId> attempts,
                      std::function<void(std::vector<AttemptId>)> then) override {
    remove_all(std::move(attempts), std::move(then));
  }

  Instant trusted_time() override { return housekeeper_.trusted_time(); }
  void tidy() override { housekeeper_.sweep(); }
  [[nodiscard]] bool is_tidying() const override { return housekeeper_.is_busy(); }

  void start_or_adopt_exec(OpenExec exec, std::shared_ptr<const Config> config,
                           std::function<void(Result<AttemptStatus>)> then) override {
    asio::post(pool_, [this, exec = std::move(exec), config = std::move(config),
                       then = std::move(then)] {
      then(guarded([&] { return start_or_adopt_exec_keeper(exec, *config, services_.keepers); }));
    });
  }

  void watch_exec(const ExecKey& key, std::function<void()> then) override {
    keepers_.watch(folder_of(key), std::move(then));
  }

  void stop_exec(const ExecKey& key) override { keepers_.stop(folder_of(key)); }

  void remove_exec_folders(std::vector<ExecKey> keys,
                           std::function<void(std::vector<ExecKey>)> then) override {
    remove_all(std::move(keys), std::move(then));
  }

  void read_exec_output(const ExecReceipt& receipt,
                        std::function<void(Result<ExecOutput>)> then) override {
    asio::post(answering_, [this, receipt, then = std::move(then)] {
      then(guarded([&] { return load_exec_output(state_, receipt); }));
    });
  }

 private:
  [[nodiscard]] AttemptFolder folder_of(const AttemptId& attempt) const {
    return {state_, attempt};
  }

  [[nodiscard]] AttemptFolder folder_of(const ExecKey& key) const {
    return exec_folder(state_, key);
  }

  void post(const ForgeLane& lane, Lanes::Task task) {
    const auto name = lane.forge.text + ':' + lane.repository;
    switch (lane.kind) {
      case ForgeLane::Kind::intake: intake_lanes_.post(name, std::move(task)); break;
      case ForgeLane::Kind::checkout: checkout_lanes_.post(name, std::move(task)); break;
      case ForgeLane::Kind::watching: watching_lanes_.post(name, std::move(task)); break;
      case ForgeLane::Kind::publishing: publishing_lanes_.post(name, std::move(task)); break;
    }
  }

  // Work on a folder can take minutes, and so must not wait for a thread of the pool.
  void post_for_folder(const std::string& lane, std::function<void()> work) {
    folder_lanes_.post(lane, {.run = std::move(work)});
  }

  Lanes make_lanes() {
    return {lane_limits,
            [this](std::function<void()> retry) { call_after(pool_, 1s, std::move(retry)); }};
  }

  Result<Done> remove_folder(const AttemptId& attempt) { return remove_attempt(state_, attempt); }

  Result<Done> remove_folder(const ExecKey& key) { return remove_tree(folder_of(key).root()); }

  template <class Id>
  void remove_all(std::vector<Id> ids, std::function<void(std::vector<Id>)> then) {
    housekeeper_.post([this, ids = std::move(ids), then = std::move(then)]() mutable {
      std::erase_if(ids, [this](const Id& id) {
        const auto removed = remove_folder(id);
        if (!removed) {
          spdlog::warn("{}", removed.error().message);
        }
        return !removed;
      });
      then(std::move(ids));
    });
  }

  // Only success is remembered, so that a machine which is put right needs no restart.
  Checked<SandboxSupport> sandbox_support() {
    const std::scoped_lock lock(probing_);
    if (!support_) {
      support_ = probe_sandbox(host_, state_);
    }
    return support_;
  }

  Host host_;
  std::filesystem::path state_;
  ForgeClients forges_;
  LaunchServices services_{.keepers = {host_, [this](pid_t pid) { keepers_.reap(pid); }},
                           .sandbox_support = [this] { return sandbox_support(); },
                           .forges = forges_};
  std::mutex probing_;
  Checked<SandboxSupport> support_ = refuse(Reason::sandbox_unavailable, "not tried yet");
  // These members come last, so that their threads end before the others are destroyed.
  Housekeeper housekeeper_{state_, host_.boot_id};
  asio::thread_pool pool_{pool_threads};
  KeeperMonitor keepers_{pool_};
  asio::thread_pool answering_{1};
  asio::thread_pool messaging_{1};
  Lanes folder_lanes_ = make_lanes();
  Lanes intake_lanes_ = make_lanes();
  Lanes checkout_lanes_ = make_lanes();
  Lanes publishing_lanes_ = make_lanes();
  Lanes watching_lanes_ = make_lanes();
};

}  // namespace

std::unique_ptr<Runtime> make_local_runtime(Host host, std::filesystem::path state) {
  return std::make_unique<LocalRuntime>(std::move(host), std::move(state));
}

}  // namespace troupe
