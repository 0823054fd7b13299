// Tuning directives on the loops of a region.
#include <clang/Basic/CharInfo.h>

#include "frontend/c/translator.h"
#include "frontend/schedule_host.h"
#include "ir/refusal.h"
#include "ir/traverse.h"

namespace paracc::frontend::c {

void Translator::note_directives(const clang::Stmt* loop, ir::Label label, size_t first_inside) {
  if (only_accesses_) return;
  for (Pragma* pragma : unit_.pragmas_before(loop->getBeginLoc())) {
    // A region inside a region is one already.
    if (pragma->kind != Pragma::Kind::Loop && pragma->kind != Pragma::Kind::Kernel) continue;
    pragma->is_claimed = true;
    if (pragma->promises) promised_.insert(label);
    DirectedLoop& directed = directed_[label];
    directed.pragmas.push_back(pragma);
    directed.first_inside = first_inside;
    directed.end_inside = objects_.size();
  }
}

// A condition may also name a variable that the region does not, which is then captured.
std::vector<ir::Declare> Translator::constants_of_directives() {
  std::vector<ir::Declare> constants;
  for (const auto& [label, loop] : directed_) {
    for (const Pragma* pragma : loop.pragmas) {
      for (const std::string& word : pragma->words) {
        if (!clang::isValidAsciiIdentifier(word)) continue;
        const clang::ValueDecl* found = host_variables_.lookup(word, code_[0]->getBeginLoc());
        if (found == nullptr || !unit_.scalar_type(found->getType())) continue;
        const auto* variable = dyn_cast<clang::VarDecl>(found);
        ir::Expr known;
        if (const auto* item = dyn_cast<clang::EnumConstantDecl>(found)) {
          known = ir::integer(item->getInitVal().getExtValue());
        } else if (variable == nullptr) {
          continue;
        } else if (variable->getType().isConstQualified() && !isa<clang::ParmVarDecl>(variable) &&
                   variable->getAnyInitializer() != nullptr) {
          known = constant(variable->getAnyInitializer());
        }
        if (known) {
          constants.push_back(
              {ir::make_symbol({.name = word, .type = known->type, .role = ir::Role::Constant}),
               {known}});
        } else {
          outer_variable(variable);
        }
      }
    }
  }
  return constants;
}

// A name that the loop declares comes first, and then the latest before it.
ir::Symbol Translator::symbol_named(ir::SourceRange name, const DirectedLoop& loop) {
  std::vector<std::string_view> names;
  ir::Symbol found;
  for (const Object& object : objects_) {
    const auto position = static_cast<size_t>(object.number);
    ir::Symbol symbol = object.input && !object.is_written ? object.input : object.symbol;
    if (!object.matrices.empty()) symbol = object.matrices.begin()->second;
    if (object.target && object.target->object->matrices.size() == 1)
      symbol = object.target->object->matrices.begin()->second;
    if (!symbol || (position >= loop.end_inside && !object.is_outer())) continue;
    names.emplace_back(object.name);
    if (object.name != name.text()) continue;
    found = symbol;
    if (position >= loop.first_inside) break;
  }
  if (found) return found;
  ir::refuse(ir::DiagnosticId::UnknownName, name,
             fmt::format("the region uses nothing called '{}'{}", name.text(),
                         ir::suggestion(name.text(), names)));
}

ir::Stmt Translator::with_directives(const ir::Function& kernel,
                                     const std::vector<ir::Declare>& constants) {
  if (directed_.empty()) return kernel.body;
  // A condition is decided when the region starts, so it cannot read what the region changes.
  ir::Function fixed = kernel;
  for (const Object& object : objects_) {
    if (object.is_written) std::erase(fixed.parameters, object.input);
  }
  opi::Host host = schedule_host(fixed, constants);
  const auto direct = [&](auto loop, ir::SourceRange range) {
    std::vector<opi::Directive> directives;
    const auto found = directed_.find(loop.header.label);
    if (found == directed_.end()) return ir::make(std::move(loop), range);
    host.symbol = [&](ir::SourceRange name) { return symbol_named(name, found->second); };
    for (const Pragma* pragma : found->second.pragmas) {
      try {
        if (!pragma->words.empty())
          directives.push_back(opi::read_directive(pragma->clauses, host));
      } catch (const ir::Refusal& refusal) {
        if (refusal.diagnostic) unit_.diagnostics.report(*refusal.diagnostic);
      }
    }
    loop.header = opi::with_directives(loop.header, std::move(directives));
    return ir::make(std::move(loop), range);
  };
  return ir::rewrite(kernel.body, [&](const ir::Stmt& stmt) {
    if (const auto* loop = stmt->as<ir::For>()) return direct(*loop, stmt->range);
    if (const auto* loop = stmt->as<ir::While>()) return direct(*loop, stmt->range);
    return stmt;
  });
}

}  // namespace paracc::frontend::c
