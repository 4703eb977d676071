#pragma once

#include <functional>
#include <vector>

#include "config/config.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/forges/poll_meter.hpp"
#include "drivers/posix/host.hpp"
#include "messages/polling.hpp"

// These functions ask a forge what has happened in a repository. They block. What they have found
// before a failure stays in the poll, with a cursor that matches it.
namespace troupe {

struct RepositoryPoll {
  ForgeName forge;
  const Config& config;
  forges::Api& api;
  const forges::PollMeter& meter;
  const Host& host;
  const std::function<Instant()>& now;
  Instant node_started_at;
  Watch& watch;
  std::vector<ForgeEvent>& events;
};

ForgeResult<Done> poll_repository(const RepositoryPoll& poll);

// Where issues belong to projects, a project is watched too, and its name has no slash.
Subject place_of(const RepositoryRef& watched);

// commit_polls.cpp: watches the head of an open pull request that a rule for CI could be for.
void note_pull_head(const RepositoryPoll& poll, const Item& pull);

// commit_polls.cpp: finds CI that has failed, and a default branch that has moved.
ForgeResult<Done> poll_commits(const RepositoryPoll& poll);

}  // namespace troupe
