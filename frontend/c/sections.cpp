#include "frontend/c/sections.h"

#include <clang/Basic/CharInfo.h>

#include "frontend/c/items.h"
#include "ir/refusal.h"

namespace paracc::frontend::c {
namespace {

class SectionReader {
 public:
  SectionReader(const Pragma& pragma, const clang::FunctionDecl* function, Unit& unit)
      : pragma_(pragma),
        items_(pragma, function, unit),
        variables_(unit.variables_of(function)),
        unit_(unit) {}

  std::vector<ir::Section> run() {
    Tokens rest = pragma_.words;
    if (rest.empty()) items_.refuse("this directive names no data");
    while (!rest.empty()) {
      const std::string& clause = rest[0];
      const ir::Section use = use_named(clause);
      rest = rest.subspan(1);
      const auto list = take_list(rest);
      if (!list)
        items_.refuse(fmt::format("this clause is written {}(a[start:length], ...)", clause));
      for (const Tokens item : *list) add(use, item);
    }
    // Then an array that is named twice, under any names, is copied in.
    std::ranges::stable_partition(sections_, &ir::Section::goes_to_device);
    return std::move(sections_);
  }

 private:
  ir::Section use_named(const std::string& word) const {
    const std::vector<std::string_view> known =
        pragma_.kind == Pragma::Kind::Data
            ? std::vector<std::string_view>{"in", "out", "inout", "scratch"}
            : std::vector<std::string_view>{"host", "device"};
    items_.refuse_unless_among(known, word);
    return {.goes_to_device = word == "in" || word == "inout" || word == "device",
            .goes_to_host = word == "out" || word == "inout" || word == "host"};
  }

  // Of a name with members and subscripts, but no [start:length].
  static size_t length_of_place(Tokens tokens) {
    size_t length = 1;
    while (length + 1 < tokens.size()) {
      const Tokens rest = tokens.subspan(length + 1);
      const Tokens inside = rest.first(find_outer(rest, "]"));
      if (tokens[length] == "." || tokens[length] == "->") {
        length += 2;
      } else if (tokens[length] == "[" && find_outer(inside, ":") == inside.size()) {
        length += inside.size() + 2;
      } else {
        break;
      }
    }
    return std::min(length, tokens.size());
  }

  // From right to left, so that a subscript comes before its element.
  std::optional<std::vector<std::string>> reads_of(Tokens item) const {
    std::vector<std::string> reads;
    for (size_t position = item.size(); position-- > 0;) {
      const std::string& word = item[position];
      const std::string before = position > 0 ? item[position - 1] : "";
      if (!clang::isValidAsciiIdentifier(word) || before == "." || before == "->" ||
          (word != "this" && unit_.ast->Idents.get(word).isKeyword(unit_.language))) {
        continue;
      }
      Tokens place = item.subspan(position, length_of_place(item.subspan(position)));
      if (position + place.size() < item.size() && item[position + place.size()] == "(") {
        const clang::QualType whole =
            place.size() > 2 ? items_.type_of(place.first(place.size() - 2)) : clang::QualType();
        if (whole.isNull() || !is_container(whole)) return std::nullopt;
        continue;
      }
      const clang::ValueDecl* variable = variables_.lookup(word, pragma_.next);
      if (position == 0 || llvm::isa_and_nonnull<clang::EnumConstantDecl>(variable)) continue;
      const clang::QualType type = items_.type_of(place);
      if (type.isNull() || !unit_.scalar_type(type)) return std::nullopt;
      const bool is_safe = place.size() == 1 && (variable->getType().isConstQualified() ||
                                                 !variables_.escapes(variable));
      if (!is_safe) reads.push_back(text_of(place));
    }
    const bool may_skip = std::ranges::any_of(item, [](const std::string& token) {
      return token == "?" || token == "&&" || token == "||";
    });
    return may_skip && !reads.empty() ? std::nullopt : std::optional(reads);
  }

  void add(const ir::Section& use, Tokens tokens) {
    const Item item = items_.read(tokens);
    // A scalar needs nothing, since a region reads and writes the host's.
    if (item.axes.empty() && !item.type.isNull() && unit_.scalar_type(item.type)) return;
    ir::Section& section = sections_.emplace_back(items_.section_of(item));
    section.goes_to_device = use.goes_to_device;
    section.goes_to_host = use.goes_to_host;
    section.reads = reads_of(tokens);
  }

  const Pragma& pragma_;
  ItemReader items_;
  const Variables& variables_;
  Unit& unit_;
  std::vector<ir::Section> sections_;
};

}  // namespace

std::vector<ir::Section> read_sections(const Pragma& pragma, const clang::FunctionDecl* function,
                                       Unit& unit) {
  try {
    return SectionReader(pragma, function, unit).run();
  } catch (const ir::Refusal& refusal) {
    if (refusal.diagnostic) unit.diagnostics.report(*refusal.diagnostic);
    return {};
  }
}

}  // namespace paracc::frontend::c
