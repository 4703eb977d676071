#include "app/api/transcript_json.hpp"

#include "app/api/shape.hpp"

namespace troupe {
namespace {

constexpr auto step_shape = [](auto& json, auto& step) {
  json("kind", step.kind);
  json("text", step.text);
  json("call", step.call);
};

constexpr auto transcript_shape = [](auto& json, auto& transcript) {
  json("attempt", transcript.attempt);
  json("steps", transcript.steps, step_shape);
  json("next", transcript.next);
  json("more", transcript.more);
  json("skipped", transcript.skipped);
  json("errors", transcript.errors);
};

}  // namespace

View step_view(const ActivityEntry& step) { return shapes::write(step, step_shape); }

View transcript_view(const Transcript& transcript) {
  return shapes::write(transcript, transcript_shape);
}

Transcript read_transcript_page(const View& view) {
  return shapes::read<Transcript>(view, transcript_shape);
}

}  // namespace troupe
