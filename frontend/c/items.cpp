#include "frontend/c/items.h"

#include <clang/Basic/CharInfo.h>

#include "ir/refusal.h"

namespace paracc::frontend::c {
namespace {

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

}  // namespace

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

std::optional<std::vector<Tokens>> take_list(Tokens& rest) {
  const size_t close = rest.size() > 1 && rest[0] == "(" ? find_outer(rest.subspan(1), ")") : 0;
  if (close == 0 || close + 1 == rest.size()) return std::nullopt;
  std::vector<Tokens> items;
  for (Tokens list = rest.subspan(1, close);;) {
    const size_t comma = find_outer(list, ",");
    items.push_back(list.first(comma));
    if (comma == list.size()) break;
    list = list.subspan(comma + 1);
  }
  rest = rest.subspan(close + 2);
  if (!rest.empty() && rest[0] == ",") rest = rest.subspan(1);
  return items;
}

bool is_container(clang::QualType type) { return !contained_type(type).isNull(); }

clang::QualType element_of(clang::QualType type) {
  if (const clang::ArrayType* array = type->getAsArrayTypeUnsafe()) return array->getElementType();
  return type->isPointerType() ? type->getPointeeType() : contained_type(type);
}

void ItemReader::refuse(std::string text, ir::DiagnosticId id) const {
  ir::refuse(id, pragma_.range, std::move(text));
}

void ItemReader::refuse_unless_among(const std::vector<std::string_view>& known,
                                     const std::string& clause) const {
  if (llvm::is_contained(known, clause)) return;
  refuse(fmt::format("unknown clause '{}': this directive takes {}{}", clause,
                     ir::alternatives(known), ir::suggestion(clause, known)),
         ir::DiagnosticId::UnknownClause);
}

clang::QualType ItemReader::type_of(Tokens base) const {
  if (!clang::isValidAsciiIdentifier(base[0])) return {};
  const clang::ValueDecl* variable = unit_.variables_of(function_).lookup(base[0], pragma_.next);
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
        dyn_cast_or_null<clang::FieldDecl>(member_named(record, &unit_.ast->Idents.get(rest[1])));
    type = field != nullptr && !field->isBitField() ? field->getType() : clang::QualType();
    rest = rest.subspan(2);
  }
  if (type.isNull()) return {};
  type = type.getNonReferenceType();
  return type->isDependentType() && element_of(type).isNull() ? clang::QualType() : type;
}

Item ItemReader::read(Tokens tokens) const {
  std::vector<Item::Axis> axes;
  size_t base_size = tokens.size();
  for (size_t position = 0; position < tokens.size();) {
    const size_t open = position + find_outer(tokens.subspan(position), "[");
    if (open > position && !axes.empty()) refuse("a section ends with its [start:length]");
    if (open == tokens.size()) break;
    const Tokens inside = tokens.subspan(open + 1, find_outer(tokens.subspan(open + 1), "]"));
    const size_t colon = find_outer(inside, ":");
    position = open + inside.size() + 2;
    if (colon == inside.size() && axes.empty()) continue;
    if (colon + 1 >= inside.size() || position > tokens.size())
      refuse(fmt::format("'{}' needs a length, as in [start:length]", text_of(tokens)));
    base_size = std::min(base_size, open);
    axes.push_back(
        {colon > 0 ? text_of(inside.first(colon)) : "0", text_of(inside.subspan(colon + 1))});
  }
  if (base_size == 0) refuse("a clause lists arrays, such as a[0:n]");
  const Tokens base = tokens.first(base_size);
  return {text_of(base), type_of(base), std::move(axes)};
}

ir::Section ItemReader::whole_of(const Item& item) const {
  const auto& [name, type, axes] = item;
  if (type.isNull() || type->isPointerType() || type->isIncompleteType())
    refuse(fmt::format("the length of '{0}' is not known here; write {0}[start:length]", name));
  const bool has_data = is_container(type);
  const std::string begin = fmt::format(fmt::runtime(has_data ? "({}).data()" : "&({})"), name);
  return {.name = name,
          .begin = begin,
          .end = begin + (has_data ? fmt::format(" + ({}).size()", name) : " + 1")};
}

Item ItemReader::flattened(const Item& item) const {
  if (item.axes.size() < 2 || item.type.isNull()) return item;
  const clang::QualType element = element_of(item.type);
  if (element.isNull() || element->isDependentType() || !element_of(element).isNull()) return item;
  std::string count = "PARAC_CAST(long, 1)";
  for (const auto& [start, length] : item.axes) {
    if (start != "0")
      refuse(fmt::format("'{}' has no rows, so each axis must start at 0", item.name));
    count += fmt::format(" * PARAC_CAST(long, {})", length);
  }
  return {item.name, item.type, {{"0", count}}};
}

ir::Section ItemReader::section_of(const Item& item) const {
  const auto [name, type, axes] = flattened(item);
  if (axes.empty()) return whole_of(item);
  ir::Section section = {.name = name};
  const bool has_data = !type.isNull() && is_container(type);
  section.begin = section.end = fmt::format("({}){}", name, has_data ? ".data()" : "");
  if (!type.isNull() && element_of(type).isNull())
    refuse(fmt::format("'{}' is no array, pointer, std::vector or std::span", name));
  clang::QualType row = type;
  for (size_t axis = 1; axis < axes.size() && !type.isNull(); ++axis) {
    row = element_of(row);
    if (row->isArrayType()) continue;
    refuse(fmt::format(
        "the rows of '{}' are not C arrays in one piece of memory; give it {} [start:length]", name,
        axis == 1 ? "one" : std::to_string(axis)));
  }
  for (const auto& [start, length] : llvm::drop_end(axes)) {
    section.begin += fmt::format("[{}]", start);
    section.end += fmt::format("[({}) + ({}) - 1]", start, length);
  }
  if (axes.back().start != "0") {
    section.begin += fmt::format(" + ({})", axes.back().start);
    section.end += fmt::format(" + ({})", axes.back().start);
  }
  section.end += fmt::format(" + ({})", axes.back().length);
  return section;
}

}  // namespace paracc::frontend::c
