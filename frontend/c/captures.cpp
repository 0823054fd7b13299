// The whole of a translation, with a parameter for each thing of the host's that it uses.
#include <llvm/ADT/SetVector.h>

#include "frontend/c/translator.h"
#include "ir/traverse.h"

namespace paracc::frontend::c {

Translator::Translator(const clang::FunctionDecl* function, llvm::ArrayRef<const clang::Stmt*> code,
                       Unit& unit, Purpose purpose)
    : unit_(unit),
      code_(code),
      host_variables_(unit.variables_of(function)),
      only_accesses_(purpose == Purpose::Accesses),
      at_(unit.range(code[0])),
      frames_{{.function = function}},
      sink_(ir::make_symbol({.name = "unknown",
                             .type = ir::Type::Double,
                             .role = ir::Role::InOut,
                             .extents = {ir::integer(1)}})) {}

ir::Stmt Translator::whole_body() {
  ir::Stmt body = collect([&] {
    for (const clang::Stmt* stmt : code_) statement(stmt);
  });
  for (const Object* object : llvm::SmallSetVector<const Object*, 8>(fixed_.begin(), fixed_.end()))
    check_is_fixed(*object);
  return body;
}

void Translator::check_is_fixed(const Object& object) const {
  // The host may pass pointers round, if it follows none of them.
  const auto is_used_through_it = [&](const Object& other) {
    return &other != &object && other.spelling.find(object.spelling) != std::string::npos &&
           (other.input || !other.matrices.empty() ||
            (other.is_written && other.variable == nullptr));
  };
  // The runtime sees where scalars lie, but not pointers and containers.
  const auto is_own_variable = [](const Object& one) {
    return one.variable != nullptr && !one.variable->getType()->isReferenceType();
  };
  const auto may_change_it = [&](const Object& other) {
    return other.is_written &&
           (&other == &object || (only_accesses_ && object.is_aliasable && other.is_aliasable &&
                                  !object.input && !other.input && !other.is_array() &&
                                  !(is_own_variable(object) && is_own_variable(other))));
  };
  if (std::ranges::any_of(objects_, may_change_it) &&
      (!only_accesses_ || std::ranges::any_of(objects_, is_used_through_it)))
    refuse(fmt::format("a change to '{}', which says where an array is", object.spelling));
}

bool Translator::is_live_after(const clang::ValueDecl* variable) const {
  const std::vector<Pragma*> inside =
      unit_.pragmas_within({code_[0]->getBeginLoc(), code_.back()->getEndLoc()});
  const auto is_elsewhere = [&](const Pragma* pragma) {
    return !llvm::is_contained(inside, pragma) && pragma->next != code_[0]->getBeginLoc();
  };
  return host_variables_.is_live_after(variable, code_) ||
         std::ranges::any_of(unit_.pragmas_reading(variable->getNameAsString(),
                                                   frames_.front().function->getSourceRange()),
                             is_elsewhere);
}

ir::SourceRange Translator::register_keyword(const clang::VarDecl* variable) {
  constexpr std::string_view keyword = "register";
  const ir::SourceRange before = unit_.range({variable->getBeginLoc(), variable->getLocation()});
  const size_t offset = before.text().find(keyword);
  if (offset == std::string_view::npos)
    refuse(fmt::format("the result '{}', which a macro keeps in a register",
                       variable->getName().str()));
  const auto begin = static_cast<uint32_t>(before.begin + offset);
  return {before.file, begin, static_cast<uint32_t>(begin + keyword.size())};
}

void Translator::add_captures(Object& object, const ir::Stmt& body, ir::Region& region,
                              std::vector<ir::Stmt>& epilogue) {
  std::string name =
      object.spelling.starts_with("::") ? object.spelling.substr(2) : object.spelling;
  for (const std::string_view suffix : {".data()", "._M_elems"}) {
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  }
  if (name.starts_with("this->")) name.erase(0, std::string_view("this->").size());
  if (name.find("parac_member") != std::string::npos) name = object.name;
  const ir::Capture shared{.name = name,
                           .spelling = object.spelling,
                           .guard = guard_of(object, body),
                           .object = object.number,
                           .is_aliasable = object.is_aliasable};
  const auto add = [&](ir::Passing passing, ir::Type type,
                       const ir::Symbol& symbol) -> ir::Capture& {
    ir::Capture& capture = region.captures.emplace_back(shared);
    std::tie(capture.passing, capture.type, capture.symbol) = std::tuple(passing, type, symbol);
    capture.is_written = passing == ir::Passing::Result;
    return capture;
  };
  for (const auto& [type, matrix] : object.matrices) {
    ir::Capture& array = add(ir::Passing::Array, type, matrix);
    array.known_rows = object.known_rows;
    array.may_be_null = object.is_pointee;
    array.may_be_absent = object.may_be_absent();
    array.is_cast = object.is_cast;
    array.rows = matrix->extents[0]->symbol;
  }
  const auto* variable = dyn_cast_or_null<clang::VarDecl>(object.variable);
  const bool is_register = variable != nullptr && variable->getStorageClass() == clang::SC_Register;
  if (object.input) {
    // One that is written may have no value yet, and the host's compiler would warn of a read.
    const bool by_address = object.is_aliasable || (object.is_written && !is_register);
    add(by_address ? ir::Passing::Address : ir::Passing::Value, object.input->type, object.input);
  }
  if (!object.is_written || object.is_array()) return;
  if (only_accesses_) {
    if (!object.is_aliasable) return;
    if (object.input) return void(add(ir::Passing::Result, object.input->type, nullptr));
    // A variable that is a pointer or a container cannot lie within an array.
    if (variable != nullptr && !variable->getType()->isReferenceType()) return;
    add(ir::Passing::Result, ir::Type::Long, nullptr);
    const int64_t word = ir::bytes_of(ir::Type::Long);
    for (int64_t bytes = word; bytes < unit_.bytes_of(object.type); bytes += word) {
      add(ir::Passing::Result, ir::Type::Long, nullptr).spelling =
          fmt::format("parac_member<char>({}, {})", object.spelling, bytes);
    }
    return;
  }
  if (variable != nullptr && !is_live_after(variable)) return;
  if (is_register) erased_.push_back(register_keyword(variable));
  const ir::Symbol result = ir::make_symbol({.name = object.name + "_result",
                                             .type = object.symbol->type,
                                             .role = ir::Role::Out,
                                             .extents = {ir::integer(1)}});
  add(ir::Passing::Result, result->type, result);
  epilogue.push_back(ir::make(
      ir::Store{ir::read(result, {ir::integer(0)}), ir::read(object.symbol)}, region.kernel.range));
}

std::shared_ptr<ir::Region> Translator::assembled(const ir::Stmt& body, ir::SourceRange range) {
  auto region = std::make_shared<ir::Region>();
  region->kernel.range = range;
  region->promised = promised_;
  region->unset = unset_;
  std::vector<ir::Stmt> epilogue;
  for (Object& object : objects_) {
    if (object.is_outer()) add_captures(object, body, *region, epilogue);
  }
  ir::Function& kernel = region->kernel;
  kernel.body = ir::block({ir::block(prologue_), body, ir::block(epilogue)});
  const ir::Uses uses = ir::uses_of(kernel.body);
  for (ir::Capture& capture : region->captures) {
    if (capture.passing == ir::Passing::Array) {
      capture.is_read = uses.read.contains(capture.symbol);
      capture.is_written = uses.written.contains(capture.symbol);
    }
    if (capture.symbol) kernel.parameters.push_back(capture.symbol);
    if (capture.rows) kernel.sizes.push_back(capture.rows);
  }
  if (only_accesses_) kernel.parameters.push_back(sink_);
  return region;
}

std::shared_ptr<ir::Region> Translator::translate_region(Pragma& pragma,
                                                         std::vector<ir::SourceRange>& erased) {
  const ir::Stmt body = whole_body();
  const auto has_it = [&](const auto& entry) {
    return llvm::is_contained(entry.second.pragmas, &pragma);
  };
  if ((pragma.promises || !pragma.words.empty()) && std::ranges::none_of(directed_, has_it)) {
    unit_.diagnostics.report(ir::DiagnosticId::MisplacedDirective, pragma.range,
                             "these clauses need a loop, so put them before one inside the region");
  }
  const std::vector<ir::Declare> constants = constants_of_directives();
  std::shared_ptr<ir::Region> region = assembled(body, pragma.range);
  region->kernel.body = with_directives(region->kernel, constants);
  llvm::append_range(erased, erased_);
  return region;
}

std::shared_ptr<ir::Region> Translator::translate_host(
    std::vector<const clang::CallExpr*>& held_calls) {
  std::shared_ptr<ir::Region> region = assembled(whole_body(), at_);
  const bool touches = std::ranges::any_of(region->captures, [](const ir::Capture& capture) {
    return capture.is_aliasable || capture.passing == ir::Passing::Array;
  });
  held_calls = held_calls_;
  return touches ? region : nullptr;
}

}  // namespace paracc::frontend::c
