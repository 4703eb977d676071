// This file has a task confirmed before it starts.

#include <utility>

#include "app/console/model/commands.hpp"

namespace troupe::console {
namespace {

// The line goes back into the editor, so that a long task is not lost.
void withdraw(State& state, const Proposal& proposal) {
  state.input.set((proposal.is_private ? " " : "") + proposal.input.line);
  state.proposal.reset();
}

}  // namespace

Effects propose(State& state, Input input, bool is_private) {
  state.proposal = Proposal{++state.proposals, std::move(input), is_private};
  return {AskTerms{state.proposals}};
}

void take_terms(State& state, TermsAnswer answer) {
  if (!state.proposal || state.proposal->number != answer.proposal) {
    return;
  }
  if (answer.terms) {
    state.proposal->terms = std::move(*answer.terms);
  } else {
    state.conversation.note(answer.terms.error().message, false);
    withdraw(state, *state.proposal);
  }
}

// What is typed before the terms are shown is no answer to them.
Effects answer_proposal(State& state, const Key& key) {
  auto proposal = state.proposal.value_or(Proposal{});
  if (proposal.terms && (key.is(L'y') || key.is(L'Y'))) {
    state.proposal.reset();
    proposal.input.folder = proposal.terms->folder;
    return state.conversation.submit(std::move(proposal.input), state.now);
  }
  if (proposal.terms || key.code == Code::escape || key.code == Code::interrupt) {
    withdraw(state, proposal);
  }
  return {};
}

}  // namespace troupe::console
