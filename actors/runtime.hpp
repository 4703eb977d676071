#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "drivers/forges/forge_clients.hpp"
#include "drivers/posix/host.hpp"
#include "messages/attempt_status.hpp"
#include "messages/exec.hpp"
#include "messages/failure.hpp"
#include "messages/outbox.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// Work that waits for a forge goes in order within its lane, so a slow call holds up only the same
// kind of work on the same repository.
struct ForgeLane {
  enum class Kind : std::uint8_t { intake, checkout, publishing, watching };

  Kind kind = Kind::intake;
  ForgeName forge;
  std::string repository;  // The intake names a subject here, or nothing when it reads payloads.
};

// The seam between the actors and the machine's processes and folders. No call blocks, and
// callbacks come on another thread.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // Says how the attempt stands, having started it if it never began. However often and by whomever
  // this is called, the worker starts at most once.
  virtual void start_or_adopt(Assignment job, std::shared_ptr<const Config> config,
                              std::function<void(Result<AttemptStatus>)> then) = 0;

  // Calls back when the attempt's keeper has recorded the end or has gone, which may be at once.
  virtual void watch(const AttemptId& attempt, std::function<void()> then) = 0;

  // Does the same for the keeper of the set-up that an attempt waits for.
  virtual void watch_setup(const std::filesystem::path& build, std::function<void()> then) = 0;

  // Calls back with a blank meter where there is no reading yet.
  virtual void read_meter(const AttemptId& attempt, std::function<void(Meter)> then) = 0;

  // Puts the messages into the inbox of an attempt that has been launched, and says if that failed.
  virtual void pass_messages(const AttemptId& attempt, std::vector<Message> messages,
                             std::function<void(Result<Done>)> then) = 0;

  // Cancels the attempt's checkout, or asks its keeper to cancel the worker.
  virtual void stop(const AttemptId& attempt) = 0;

  virtual void read_outbox(const ParentRun& parent, std::function<void(Result<Outbox>)> then) = 0;

  // Reads an attempt's report. A report over 1 MiB is cut to its last 1 MiB.
  virtual void read_report(const AttemptId& attempt,
                           std::function<void(Result<std::string>)> then) = 0;

  // Finds the changes in an attempt's layer, and carries the intent out. Calls for one
  // folder go one at a time.
  virtual void settle(const Unsettled& work, std::function<void(Result<Changes>)> then) = 0;

  // Does work that waits for a forge, after the earlier work in its lane.
  virtual void with_forge(const ForgeLane& lane,
                          std::function<void(ForgeClients&, const Host&)> work) = 0;

  // Calls back with the attempts whose folders are gone.
  virtual void remove_folders(std::vector<AttemptId> attempts,
                              std::function<void(std::vector<AttemptId>)> then) = 0;

  // Returns the time from which pruning counts ages. It does not follow a clock that jumps ahead.
  virtual Instant trusted_time() = 0;

  // Removes, in the background, unused caches and the HOME and /tmp of attempts that have ended.
  virtual void tidy() = 0;
  [[nodiscard]] virtual bool is_tidying() const = 0;

  // These do for an exec what start_or_adopt, watch, stop and remove_folders do for an attempt.
  virtual void start_or_adopt_exec(OpenExec exec, std::shared_ptr<const Config> config,
                                   std::function<void(Result<AttemptStatus>)> then) = 0;
  virtual void watch_exec(const ExecKey& key, std::function<void()> then) = 0;
  virtual void stop_exec(const ExecKey& key) = 0;
  virtual void remove_exec_folders(std::vector<ExecKey> keys,
                                   std::function<void(std::vector<ExecKey>)> then) = 0;

  // Calls go one at a time, on a thread that the callback may keep busy.
  virtual void read_exec_output(const ExecReceipt& receipt,
                                std::function<void(Result<ExecOutput>)> then) = 0;
};

}  // namespace troupe
