#include "ir/render.h"

#include <fmt/format.h>

#include <algorithm>

namespace paracc::ir {
namespace {

// Of a long line, only this many bytes before and after the caret are quoted.
constexpr size_t context_bytes = 100;
constexpr size_t tab_stop = 8;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

size_t next_character(std::string_view line, size_t offset) {
  while (offset < line.size() && continues_character(line[offset])) ++offset;
  return std::min(offset, line.size());
}

struct Glyph {
  std::string text;
  size_t columns;
};

Glyph glyph_of(std::string_view character, size_t column) {
  if (character == "\t") {
    const size_t columns = tab_stop - (column % tab_stop);
    return {std::string(columns, ' '), columns};
  }
  if (character == "\"" || character == "\\") return {std::string(character), 1};
  // fmt escapes what a terminal cannot show, and pads by the columns that a character takes.
  const std::string quoted = fmt::format("{:?}", character);
  const std::string text = quoted.substr(1, quoted.size() - 2);
  if (text != character) return {text, text.size()};
  return {text, 2 - (fmt::format("{:2}", text).size() - text.size())};
}

std::string excerpt(SourceRange range) {
  if (range.file == nullptr) return {};
  const std::string_view line = range.file->line_text(range.line());
  const size_t caret = std::min<size_t>(range.file->column_at(range.begin) - 1, line.size());
  const size_t marked_end = caret + range.text().size();
  const size_t first = caret > context_bytes ? next_character(line, caret - context_bytes) : 0;
  const size_t last = next_character(line, caret + context_bytes);

  std::string shown = first > 0 ? "..." : "";
  std::string marks(shown.size(), ' ');
  size_t caret_column = marks.size();
  for (size_t offset = first, next = 0; offset < last; offset = next) {
    next = next_character(line, offset + 1);
    const Glyph glyph = glyph_of(line.substr(offset, next - offset), marks.size());
    shown += glyph.text;
    if (offset < marked_end) marks.append(glyph.columns, offset < caret ? ' ' : '~');
    if (offset < caret) caret_column = marks.size();
  }
  if (last < line.size()) shown += "...";
  marks.resize(std::max(marks.size(), caret_column + 1));
  marks[caret_column] = '^';
  const std::string number = fmt::format("{:5}", range.line());
  return fmt::format("{} | {}\n{:{}} | {}\n", number, shown, "", number.size(), marks);
}

std::string message(SourceRange range, std::string_view kind, std::string_view text,
                    std::span<const Note> notes) {
  std::string whole = fmt::format("{}: {}: {}\n{}", range.where(), kind, text, excerpt(range));
  for (const Note& note : notes) {
    whole += note.range.file != nullptr ? message(note.range, "note", note.text, {})
                                        : fmt::format("      = note: {}\n", note.text);
  }
  return whole;
}

}  // namespace

std::string render(const Diagnostic& diagnostic, Severity shown) {
  return message(diagnostic.range, shown == Severity::Error ? "error" : "warning",
                 fmt::format("{} [{}]", diagnostic.text, name_of(diagnostic.id)), diagnostic.notes);
}

std::string render(const Diagnostic& diagnostic) {
  return render(diagnostic, severity_of(diagnostic.id));
}

std::string render_error(SourceRange range, std::string_view text, std::span<const Note> notes) {
  return message(range, "error", text, notes);
}

}  // namespace paracc::ir
