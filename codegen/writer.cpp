#include "codegen/writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

namespace paracc::codegen {
namespace {

constexpr size_t line_width = 100;
constexpr size_t least_room = 48;
constexpr size_t continuation_indent = 4;

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' ' || byte == '\x7f'; }

// Nothing that could end the comment, or carry it on to the next line.
std::string comment_text(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](char byte) { return is_control(byte) || byte == '\\'; }, '_');
  return safe;
}

// Lower is better. The space follows `before`.
int break_cost(std::string_view before, char after) {
  if (after == '{' && before.ends_with(')')) return 1000;
  if (before.ends_with(';')) return 0;
  if (before.ends_with(',')) return 1;
  if (after == '?' || after == ':') return 2;
  if (before.ends_with("||")) return 3;
  if (before.ends_with("&&")) return 4;
  if (before.ends_with(" =")) return 5;
  if (before.ends_with(" +") || before.ends_with(" -")) return 6;
  const size_t word = before.find_last_not_of("*/%<>=!&|^+-");
  return word != std::string_view::npos && before[word] == ' ' ? 7 : 100;
}

// For the last character. Unlike an operator, a template's bracket has no space before it.
int nesting_change(std::string_view code) {
  if (code.ends_with(" <") || code.ends_with(" <<") || code.ends_with(" >") ||
      code.ends_with(" >>")) {
    return 0;
  }
  if (std::string_view("([{<").find(code.back()) != std::string_view::npos) return 1;
  return std::string_view(")]}>").find(code.back()) != std::string_view::npos ? -1 : 0;
}

// Where the first line ends: the shallowest space or opening bracket that leaves it fairly full.
size_t break_position(std::string_view code, size_t room) {
  if (code.size() <= room) return code.size();
  size_t best = code.size();
  int best_cost = std::numeric_limits<int>::max();
  int depth = 0;
  bool in_string = false;
  for (size_t at = 1; at + 1 < code.size() && (at <= room || best == code.size()); ++at) {
    const char last = code[at - 1];
    if (in_string && last == '\\') {
      ++at;
      continue;
    }
    if (last == '"') in_string = !in_string;
    if (in_string) continue;
    depth += nesting_change(code.substr(0, at));
    const bool opens = last == '(' && code[at] != ')';
    if (!opens && code[at] != ' ') continue;
    const int cost = (10 * depth) + (opens ? 9 : break_cost(code.substr(0, at), code[at + 1])) +
                     (at < room / 3 ? 30 : 0);
    if (cost <= best_cost) {
      best = at;
      best_cost = cost;
    }
  }
  return best;
}

}  // namespace

std::string Writer::note_for(ir::SourceRange source) const {
  if (source.file == nullptr) return {};
  std::string note =
      fmt::format("  // {}:{}", comment_text(base_name(*source.file)), source.line());
  return note == last_note_ ? std::string() : note;
}

bool Writer::fits(std::string_view code, ir::SourceRange source) const {
  return (2 * depth_) + code.size() + note_for(source).size() <= line_width;
}

void Writer::line(std::string_view code, ir::SourceRange source) {
  std::string note = note_for(source);
  if (!note.empty()) last_note_ = note;
  for (size_t indent = 2 * depth_; !code.empty(); indent = (2 * depth_) + continuation_indent) {
    const size_t room = line_width - std::min(indent + note.size(), line_width - least_room);
    const size_t end = break_position(code, room);
    text_.append(indent, ' ').append(code.substr(0, end)).append(note).append("\n");
    note.clear();
    code.remove_prefix(end);
    if (code.starts_with(' ')) code.remove_prefix(1);
  }
}

void Writer::comment(std::string_view text) {
  const size_t room = line_width - std::min((2 * depth_) + 3, line_width - least_room);
  do {
    const size_t space = text.size() > room ? text.rfind(' ', room) : std::string_view::npos;
    const std::string_view part = text.substr(0, space);
    text_.append(2 * depth_, ' ').append(part.empty() ? "//" : "// ");
    text_.append(comment_text(part)).append("\n");
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  } while (!text.empty());
}

void Writer::directive(std::string_view text) { text_.append(text).append("\n"); }

void Writer::blank() {
  if (!text_.ends_with("\n\n")) text_ += '\n';
}

void Writer::open(std::string_view head, ir::SourceRange source) {
  line(head.empty() ? "{" : fmt::format("{} {{", head), source);
  ++depth_;
}

void Writer::reopen(std::string_view head, ir::SourceRange source) {
  --depth_;
  open(fmt::format("}} {}", head), source);
}

void Writer::close(std::string_view tail) {
  --depth_;
  line(fmt::format("}}{}", tail));
  if (depth_ == 0) last_note_.clear();
}

std::string joined(const std::vector<std::string>& parts) {
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    const bool starts_trigraph = byte == '?' && literal.back() == '?';
    if (byte == '\n') {
      literal += "\\n";
    } else if (byte == '"' || byte == '\\' || starts_trigraph) {
      literal.append("\\").push_back(byte);
    } else if (is_control(byte) || static_cast<unsigned char>(byte) > 0x7f) {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    } else {
      literal += byte;
    }
  }
  return literal + "\"";
}

std::string_view base_name(const ir::SourceFile& file) {
  const std::string_view path = file.path();
  return path.substr(path.find_last_of('/') + 1);
}

}  // namespace paracc::codegen
