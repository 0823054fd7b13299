#include "frontend/c/functions.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>

#include "frontend/c/outline.h"

namespace paracc::frontend::c {
namespace {

using Functions = std::vector<const clang::FunctionDecl*>;

void add_functions(const clang::Decl* declaration, Unit& unit, Functions& found);

void add_lambdas(const clang::Stmt* code, Unit& unit, Functions& found) {
  walk(code, [&](const clang::Stmt* stmt) {
    const auto* lambda = dyn_cast<clang::LambdaExpr>(stmt);
    if (lambda != nullptr) add_functions(lambda->getCallOperator(), unit, found);
    return lambda == nullptr;
  });
}

void add_functions(const clang::Decl* declaration, Unit& unit, Functions& found) {
  if (declaration == nullptr || !unit.is_in_main_file(declaration->getLocation())) return;
  if (const auto* pattern = dyn_cast<clang::TemplateDecl>(declaration)) {
    add_functions(pattern->getTemplatedDecl(), unit, found);
  } else if (const auto* partner = dyn_cast<clang::FriendDecl>(declaration)) {
    add_functions(partner->getFriendDecl(), unit, found);
  } else if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
    add_lambdas(variable->getInit(), unit, found);
  } else if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
    if (!function->doesThisDeclarationHaveABody() || function->getBody() == nullptr ||
        function->isDefaulted() || function->isTemplateInstantiation() ||
        llvm::is_contained(found, function)) {
      return;
    }
    found.push_back(function);
    add_lambdas(function->getBody(), unit, found);
    for (const clang::Decl* inner : function->decls()) {
      if (isa<clang::RecordDecl>(inner)) add_functions(inner, unit, found);
    }
  } else if (const auto* scope = dyn_cast<clang::DeclContext>(declaration)) {
    for (const clang::Decl* inner : scope->decls()) add_functions(inner, unit, found);
  }
}

bool has_pragma(const clang::FunctionDecl* function, bool only_regions, const Unit& unit) {
  const uint32_t begin = unit.begin_of(function->getBody()->getBeginLoc());
  const uint32_t end = unit.end_of(function->getBody()->getEndLoc());
  return std::ranges::any_of(unit.pragmas, [&](const Pragma& pragma) {
    using enum Pragma::Kind;
    const bool counts = pragma.kind == Kernel || pragma.kind == Scop ||
                        (!only_regions && (pragma.kind == Data || pragma.kind == Update));
    return counts && unit.is_in_main_file(pragma.at) && unit.begin_of(pragma.at) >= begin &&
           unit.begin_of(pragma.at) < end;
  });
}

void find_launching(const Functions& functions, Unit& unit) {
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const clang::FunctionDecl* function : functions) {
      if (unit.launching.contains(function)) continue;
      if (!has_pragma(function, true, unit) && !calls_launching(function->getBody(), unit))
        continue;
      unit.launching.insert(function);
      has_grown = true;
    }
  }
}

// Whether a call is sure to run this very body, and nothing before or after it.
bool can_hold(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  return !function->isWeak() && !function->isMultiVersion() && !function->isMain() &&
         !isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function) &&
         (method == nullptr || !method->isVirtual()) &&
         std::ranges::none_of(function->parameters(), [&](const clang::ParmVarDecl* parameter) {
           return parameter->needsDestruction(function->getASTContext()) != 0;
         });
}

void report_unclaimed(const Pragma& pragma, Unit& unit) {
  using enum Pragma::Kind;
  std::vector<ir::Note> notes;
  if (unit.first_error) notes.push_back(*unit.first_error);
  const bool is_region = pragma.kind == Kernel || pragma.kind == Scop;
  if (!unit.is_in_main_file(pragma.at)) {
    if (pragma.kind == EndScop || pragma.kind == Loop) return;
    return unit.diagnostics.report(
        ir::DiagnosticId::MisplacedDirective, pragma.range,
        fmt::format("a {} must stand in the file that is compiled, not in one that it includes",
                    is_region ? "region" : "directive for data"));
  }
  const char* text = "this directive must stand before a whole statement of a function";
  if (pragma.kind == Update) text = "update must stand between the statements of a block";
  if (pragma.kind == Scop) text = "this scop needs statements, and an endscop in the same block";
  if (pragma.kind == EndScop) text = "this endscop has no scop in the same block";
  if (pragma.kind == Loop) {
    text = "this directive must stand before a loop in a region; #pragma opi kernel starts one";
  }
  unit.diagnostics.report(ir::DiagnosticId::MisplacedDirective, pragma.range, text, notes);
}

}  // namespace

void read_functions(Unit& unit, ir::HostFile& file) {
  Functions functions;
  for (const clang::Decl* declaration : unit.ast->getTranslationUnitDecl()->decls())
    add_functions(declaration, unit, functions);
  find_launching(functions, unit);
  std::erase_if(functions, [&](const clang::FunctionDecl* function) {
    return !unit.launching.contains(function) && !has_pragma(function, false, unit);
  });
  for (size_t position = 0; position < functions.size(); ++position) {
    if (unit.launching.contains(functions[position]) && can_hold(functions[position]))
      unit.holding[functions[position]] = static_cast<int>(position);
  }
  for (const clang::FunctionDecl* function : functions)
    file.functions.push_back(outline(function, unit, file));
  for (const Pragma& pragma : unit.pragmas) {
    if (!pragma.is_claimed) report_unclaimed(pragma, unit);
  }
}

}  // namespace paracc::frontend::c
