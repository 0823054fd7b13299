#include "frontend/c/sections.h"

#include <clang/Basic/CharInfo.h>

#include <span>

#include "ir/refusal.h"

namespace paracc::frontend::c {
namespace {

using Tokens = std::span<const std::string>;

std::string text_of(Tokens tokens) {
  std::string text;
  for (const std::string& token : tokens) {
    const bool would_merge =
        !text.empty() && (clang::isAsciiIdentifierContinue(text.back())
                              ? clang::isAsciiIdentifierContinue(token[0])
                              : llvm::StringRef("+-&|<>=/*").contains(text.back()) &&
                                    llvm::StringRef("+-&|<>=/*").contains(token[0]));
    text += (would_merge ? " " : "") + token;
  }
  return text;
}

// The first of them outside any bracket or `?:`, or else the count.
size_t find_outer(Tokens tokens, std::string_view wanted) {
  int depth = 0;
  int conditionals = 0;
  for (size_t position = 0; position < tokens.size(); ++position) {
    const std::string& token = tokens[position];
    if (depth == 0 && conditionals == 0 && token == wanted) return position;
    if (token == "(" || token == "[" || token == "{") ++depth;
    if (token == ")" || token == "]" || token == "}") --depth;
    if (depth == 0 && token == "?") ++conditionals;
    if (depth == 0 && token == ":" && conditionals > 0) --conditionals;
  }
  return tokens.size();
}

// Null unless it is a std::vector, std::span or std::array, perhaps of a template's parameter.
clang::QualType contained_type(clang::QualType type) {
  const clang::NamedDecl* pattern = nullptr;
  llvm::ArrayRef<clang::TemplateArgument> arguments;
  if (const auto* known =
          dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())) {
    pattern = known;
    arguments = known->getTemplateArgs().asArray();
  } else if (const auto* open = type->getAs<clang::TemplateSpecializationType>()) {
    pattern = open->getTemplateName().getAsTemplateDecl();
    arguments = open->template_arguments();
  }
  const bool is_known = pattern != nullptr && pattern->isInStdNamespace() && !arguments.empty() &&
                        llvm::is_contained({"vector", "span", "array"}, pattern->getName());
  return is_known ? arguments[0].getAsType() : clang::QualType();
}

bool is_container(clang::QualType type) { return !contained_type(type).isNull(); }

clang::QualType element_of(clang::QualType type) {
  if (!type->isPointerType() && !type->isArrayType()) return contained_type(type);
  return {type->getPointeeOrArrayElementType(), 0};
}

class SectionReader {
 public:
  SectionReader(const Pragma& pragma, const clang::FunctionDecl* function, Unit& unit)
      : pragma_(pragma),
        function_(function),
        variables_(unit.variables_of(function)),
        unit_(unit) {}

  std::vector<ir::Section> run() {
    Tokens rest = pragma_.words;
    if (rest.empty()) refuse("this directive names no data");
    while (!rest.empty()) {
      const ir::Section use = use_named(rest[0]);
      const size_t close = rest.size() > 2 && rest[1] == "(" ? find_outer(rest.subspan(2), ")") : 0;
      if (close == 0 || close + 2 == rest.size())
        refuse(fmt::format("this clause is written {}(a[start:length], ...)", rest[0]));
      for (Tokens list = rest.subspan(2, close);;) {
        const size_t comma = find_outer(list, ",");
        add(use, list.first(comma));
        if (comma == list.size()) break;
        list = list.subspan(comma + 1);
      }
      rest = rest.subspan(close + 3);
      if (!rest.empty() && rest[0] == ",") rest = rest.subspan(1);
    }
    // Then an array that is named twice, under any names, is copied in.
    std::ranges::stable_partition(sections_, &ir::Section::goes_to_device);
    return std::move(sections_);
  }

 private:
  [[noreturn]] void refuse(std::string text,
                           ir::DiagnosticId id = ir::DiagnosticId::BadClause) const {
    ir::refuse(id, pragma_.range, std::move(text));
  }

  ir::Section use_named(const std::string& word) const {
    const std::vector<std::string_view> known =
        pragma_.kind == Pragma::Kind::Data
            ? std::vector<std::string_view>{"in", "out", "inout", "scratch"}
            : std::vector<std::string_view>{"host", "device"};
    if (!llvm::is_contained(known, word)) {
      refuse(fmt::format("unknown clause '{}': this directive takes {}{}", word,
                         ir::alternatives(known), ir::suggestion(word, known)),
             ir::DiagnosticId::UnknownClause);
    }
    return {.goes_to_device = word == "in" || word == "inout" || word == "device",
            .goes_to_host = word == "out" || word == "inout" || word == "host"};
  }

  // Of a name with members and subscripts. It is null for whatever else the base may be.
  clang::QualType type_of(Tokens base) const {
    if (!clang::isValidAsciiIdentifier(base[0])) return {};
    const clang::ValueDecl* variable = variables_.lookup(base[0], pragma_.next);
    clang::QualType type = variable != nullptr ? variable->getType() : clang::QualType();
    if (const auto* method = dyn_cast<clang::CXXMethodDecl>(function_);
        base[0] == "this" && method != nullptr && method->isInstance() &&
        !method->getParent()->isLambda()) {
      type = method->getThisType();
    }
    for (Tokens rest = base.subspan(1); !type.isNull() && !rest.empty();) {
      type = type.getNonReferenceType();
      if (rest[0] == "[") {
        type = element_of(type);
        rest = rest.subspan(std::min(find_outer(rest.subspan(1), "]") + 2, rest.size()));
        continue;
      }
      if (rest[0] == "->") type = type->getPointeeType();
      const clang::RecordDecl* record = type.isNull() ? nullptr : type->getAsRecordDecl();
      if (record == nullptr || rest.size() < 2) return {};
      const auto* field =
          record->lookup(&unit_.ast->Idents.get(rest[1])).find_first<clang::FieldDecl>();
      type = field != nullptr && !field->isBitField() ? field->getType() : clang::QualType();
      rest = rest.subspan(2);
    }
    if (type.isNull()) return {};
    type = type.getNonReferenceType();
    return type->isDependentType() && element_of(type).isNull() ? clang::QualType() : type;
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
            place.size() > 2 ? type_of(place.first(place.size() - 2)) : clang::QualType();
        if (whole.isNull() || !is_container(whole)) return std::nullopt;
        continue;
      }
      const clang::ValueDecl* variable = variables_.lookup(word, pragma_.next);
      if (position == 0 || llvm::isa_and_nonnull<clang::EnumConstantDecl>(variable)) continue;
      const clang::QualType type = type_of(place);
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

  void add(ir::Section section, Tokens item) {
    std::vector<std::pair<std::string, std::string>> axes;  // start and length
    size_t base_size = item.size();
    for (size_t position = 0; position < item.size();) {
      const size_t open = position + find_outer(item.subspan(position), "[");
      if (open > position && !axes.empty()) refuse("a section ends with its [start:length]");
      if (open == item.size()) break;
      const Tokens inside = item.subspan(open + 1, find_outer(item.subspan(open + 1), "]"));
      const size_t colon = find_outer(inside, ":");
      position = open + inside.size() + 2;
      if (colon == inside.size() && axes.empty()) continue;
      if (colon + 1 >= inside.size() || position > item.size())
        refuse(fmt::format("'{}' needs a length, as in [start:length]", text_of(item)));
      base_size = std::min(base_size, open);
      axes.emplace_back(colon > 0 ? text_of(inside.first(colon)) : "0",
                        text_of(inside.subspan(colon + 1)));
    }
    if (base_size == 0) refuse("a clause lists arrays, such as a[0:n]");
    const Tokens base = item.first(base_size);
    section.name = text_of(base);
    section.reads = reads_of(item);
    if (axes.empty() ? add_whole(section, type_of(base)) : add_part(section, type_of(base), axes))
      sections_.push_back(std::move(section));
  }

  // A scalar needs nothing, since a region reads and writes the host's.
  bool add_whole(ir::Section& section, clang::QualType type) const {
    const std::string& name = section.name;
    if (!type.isNull() && unit_.scalar_type(type)) return false;
    if (type.isNull() || type->isPointerType() || type->isIncompleteType()) {
      refuse(fmt::format("the length of '{0}' is not known here; write {0}[start:length]", name));
    }
    const bool has_data = is_container(type);
    section.begin = fmt::format(fmt::runtime(has_data ? "({}).data()" : "&({})"), name);
    section.end = section.begin + (has_data ? fmt::format(" + ({}).size()", name) : " + 1");
    return true;
  }

  bool add_part(ir::Section& section, clang::QualType type,
                const std::vector<std::pair<std::string, std::string>>& axes) const {
    const bool has_data = !type.isNull() && is_container(type);
    section.begin = section.end = fmt::format("({}){}", section.name, has_data ? ".data()" : "");
    if (!type.isNull() && element_of(type).isNull())
      refuse(fmt::format("'{}' is no array, pointer, std::vector or std::span", section.name));
    if (axes.size() > 1 && !type.isNull() && !type->isArrayType() &&
        !(type->isPointerType() && type->getPointeeType()->isArrayType())) {
      refuse(fmt::format("the rows of '{}' are not one piece of memory", section.name));
    }
    for (const auto& [start, length] : llvm::drop_end(axes)) {
      section.begin += fmt::format("[{}]", start);
      section.end += fmt::format("[({}) + ({}) - 1]", start, length);
    }
    if (axes.back().first != "0") {
      section.begin += fmt::format(" + ({})", axes.back().first);
      section.end += fmt::format(" + ({})", axes.back().first);
    }
    section.end += fmt::format(" + ({})", axes.back().second);
    return true;
  }

  const Pragma& pragma_;
  const clang::FunctionDecl* function_;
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
