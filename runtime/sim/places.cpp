#include "runtime/sim/places.h"

#include <execinfo.h>

#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>
#include <string_view>

#include "runtime/sim/binutils.h"

namespace parac::sim {
namespace {

// The first line that addr2line prints for one address.
std::string describe(const void* code, const char* options) {
  const link_map* module = module_of(code);
  const std::string output = module != nullptr ? addr2line(*module, {code}, options) : "";
  return output.substr(0, output.find('\n'));
}

struct Line {
  std::string file;
  int number;

  std::string text() const { return file + ":" + std::to_string(number); }
};

std::optional<Line> parse_line(const std::string& text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  const int number = static_cast<int>(strtol(text.c_str() + colon + 1, nullptr, 10));
  if (number <= 0) return std::nullopt;
  return Line{text.substr(0, colon), number};
}

bool is_library_header(const std::string& file) {
  const auto in = [&](const char* folder) { return file.find(folder) != std::string::npos; };
  return in("/include/parac/") || in("/sim/include/") || in("/include/c++/");
}

// Generated code ends a line with `// name.parac:12` wherever the source line changes.
std::optional<Line> source_line_of(const Line& generated) {
  std::ifstream file(generated.file);
  std::optional<Line> nearest;
  std::string text;
  for (int number = 1; number <= generated.number && std::getline(file, text); ++number) {
    if (number < generated.number && text.starts_with("}")) nearest.reset();  // A function ends.
    const size_t comment = text.rfind("// ");
    const size_t last = text.find_last_not_of("0123456789\r");
    if (comment == std::string::npos || last == std::string::npos) continue;
    if (!std::string_view(text).substr(0, last + 1).ends_with(".parac:")) continue;
    nearest = parse_line(text.substr(comment + 3));
  }
  return nearest;
}

}  // namespace

Calls host_calls() {
  Calls calls(16);
  calls.resize(backtrace(calls.data(), static_cast<int>(calls.size())));
  return calls;
}

Calls calls_between(const Frame* innermost, const Frame* root) {
  Calls calls;
  for (; innermost < root; innermost = innermost->caller) {
    calls.push_back(innermost->return_address);
  }
  return calls;
}

std::string place_of(const Calls& calls) {
  std::optional<Line> unmarked;
  for (void* return_address : calls) {
    const auto line = parse_line(describe(static_cast<char*>(return_address) - 1, "-e"));
    if (!line || is_library_header(line->file)) continue;
    if (const auto source = source_line_of(*line)) return source->text();
    if (!unmarked) unmarked = line;
  }
  return unmarked ? unmarked->text() : "<unknown place>";
}

std::string function_name(const void* function) {
  std::string name = describe(function, "-fCe");
  // Leave out what stands before the name, and the parameters.
  for (const std::string_view prefix : {"void ", "parac_generated::", "(anonymous namespace)::"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name.substr(0, name.find('('));
}

std::map<void*, int> own_lines(const Calls& calls) {
  constexpr size_t most_arguments = 10000;
  std::map<void*, int> lines;
  for (size_t next = 0; next < calls.size();) {
    const size_t first = next;
    const link_map* module = module_of(calls[first]);
    std::vector<const void*> code;
    for (; next < calls.size() && code.size() < most_arguments && module_of(calls[next]) == module;
         ++next)
      code.push_back(static_cast<char*>(calls[next]) - 1);
    if (module == nullptr) continue;
    std::istringstream output(addr2line(*module, code, "-e"));
    std::string text;
    for (size_t position = first; position < next && std::getline(output, text); ++position) {
      const auto line = parse_line(text);
      if (line && !is_library_header(line->file)) lines[calls[position]] = line->number;
    }
  }
  return lines;
}

unsigned Sites::find_or_add(uint64_t hash, const Frame* innermost, const Frame* root) {
  const size_t size = hashes_.size();
  for (unsigned slot = hash >> (64 - bits);; slot = (slot + 1) % size) {
    if (hashes_[slot] == hash) return slot;
    if (slot == 0 || hashes_[slot] != 0) continue;
    if (used_.size() > size * 7 / 8) return 0;
    hashes_[slot] = hash;
    calls_[slot] = calls_between(innermost, root);
    used_.push_back(slot);
    return slot;
  }
}

void Sites::clear() {
  for (const unsigned slot : used_) hashes_[slot] = 0;
  used_.clear();
}

}  // namespace parac::sim
