// Diagnostics as the text that users see.
#pragma once

#include <span>
#include <string>

#include "ir/diagnostic.h"

namespace paracc::ir {

// `file:line:column: error: text [id]`, the source line, a caret, and the same for each note.
// `shown` may differ from the id's own severity, as it does under -Werror.
std::string render(const Diagnostic& diagnostic, Severity shown);
std::string render(const Diagnostic& diagnostic);

// The same for an error that has no id, such as one at run time.
std::string render_error(SourceRange range, std::string_view text,
                         std::span<const Note> notes = {});

}  // namespace paracc::ir
