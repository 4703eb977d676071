#include "app/page_files.hpp"

// The assembler takes the files in, since a compiler is slow to read so many bytes as source.
// NOLINTBEGIN(*-avoid-c-arrays,*-macro-parentheses,*-no-assembler,*-macro-usage)
#define TROUPE_EMBED(name, file)                                                       \
  asm(".pushsection .rodata\n" #name ":\n.incbin \"" file "\"\n.byte 0\n.popsection"); \
  extern "C" const char name[];

TROUPE_EMBED(troupe_page_html, TROUPE_PAGE_FOLDER "/index.html")
TROUPE_EMBED(troupe_page_script, TROUPE_PAGE_FOLDER "/app.js")
TROUPE_EMBED(troupe_page_styles, TROUPE_PAGE_FOLDER "/app.css")
TROUPE_EMBED(troupe_page_icon, TROUPE_PAGE_FOLDER "/icon.svg")
// NOLINTEND(*-avoid-c-arrays,*-macro-parentheses,*-no-assembler,*-macro-usage)

namespace troupe {

PageFiles page_files() {
  return {troupe_page_html, troupe_page_script, troupe_page_styles, troupe_page_icon};
}

}  // namespace troupe
