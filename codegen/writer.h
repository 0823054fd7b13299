// Lays out C-like text: indentation, long lines, and comments that name the source line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/source.h"

namespace paracc::codegen {

class Writer {
 public:
  // Wraps at spaces. The first line ends in `// file:line` if that has changed.
  void line(std::string_view code, ir::SourceRange source = {});
  void comment(std::string_view text);
  // A line that is neither indented nor wrapped.
  void directive(std::string_view text);
  void blank();
  void append(const Writer& other) { text_ += other.text_; }

  // `head {`, then `} head {`, then `}`.
  void open(std::string_view head, ir::SourceRange source = {});
  void reopen(std::string_view head, ir::SourceRange source = {});
  void close(std::string_view tail = "");

  bool fits(std::string_view code, ir::SourceRange source) const;
  const std::string& text() const { return text_; }

 private:
  std::string note_for(ir::SourceRange source) const;

  std::string text_;
  size_t depth_ = 0;
  std::string last_note_;
};

// With commas.
std::string joined(const std::vector<std::string>& parts);
// A C string literal with these bytes.
std::string string_literal(std::string_view text);
// The file's base name. Like any text, it is made safe where it is put in a comment.
std::string_view base_name(const ir::SourceFile& file);

}  // namespace paracc::codegen
