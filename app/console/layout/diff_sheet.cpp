// This file lays out the diff of a run.

#include <fmt/format.h>

#include "app/console/layout/parts.hpp"
#include "app/console/layout/sheet_writer.hpp"

namespace troupe::console {
namespace {

Tone tone_in_hunk(std::string_view line) {
  if (line.starts_with("@@")) {
    return Tone::accent;
  }
  if (line.starts_with('+')) {
    return Tone::good;
  }
  return line.starts_with('-') ? Tone::bad : Tone::plain;
}

// Only a line feed ends a line, so that a file's content cannot pass for a line of the diff itself.
void write_patches(SheetWriter& out, std::string_view text) {
  for (bool in_hunk = false; !text.empty();) {
    auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    if (line.starts_with("diff --git ")) {
      in_hunk = false;
      out.line({});
      out.line({line, Tone::strong});
    } else if (line.starts_with('#')) {
      out.line({line, Tone::warning});
    } else {
      in_hunk = in_hunk || line.starts_with("@@");
      out.line({line, in_hunk ? tone_in_hunk(line) : Tone::faint});
    }
  }
}

}  // namespace

Lines diff_lines(const State& state, const std::string& run, int width) {
  SheetWriter out(width);
  const Text title("diff of run " + run, Tone::strong);
  if (!state.diff || state.diff->run != run) {
    out.line(title);
    return out.take();
  }
  const auto& diff = *state.diff;
  const auto files = diff.files == 0 ? "no changes"
                                     : fmt::format("{} file{}", count_text(diff.files),
                                                   diff.files == 1 ? "" : "s");
  out.line(title + "  " + files + Text(diff.is_final ? "" : " so far", Tone::accent));
  write_patches(out, diff.text);
  if (diff.is_cut) {
    out.line({fmt::format("[`troupe diff {}` has the rest]", run), Tone::warning});
  }
  return out.take();
}

}  // namespace troupe::console
