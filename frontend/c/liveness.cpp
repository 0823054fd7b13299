#include "frontend/c/liveness.h"

#include "frontend/c/unit.h"

namespace paracc::frontend::c {
namespace {

const clang::Stmt* statement_at(const clang::CFGBlock* block, size_t position) {
  const auto element = (*block)[position].getAs<clang::CFGStmt>();
  return element ? element->getStmt() : nullptr;
}

// The name on the left, if this is a plain assignment to a variable.
const clang::DeclRefExpr* overwritten_by(const clang::Stmt* stmt) {
  const auto* store = dyn_cast_or_null<clang::BinaryOperator>(stmt);
  if (store == nullptr || store->getOpcode() != clang::BO_Assign) return nullptr;
  return dyn_cast<clang::DeclRefExpr>(store->getLHS()->IgnoreParens());
}

}  // namespace

Liveness::Liveness(const clang::FunctionDecl* function) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd().AddEHEdges = true;
  graph_ = clang::CFG::buildCFG(function, function->getBody(), &function->getASTContext(), options);
  if (!graph_) return;
  for (const auto& [piece, whole] : graph_->synthetic_stmts()) pieces_.emplace(whole, piece);
  for (const clang::CFGBlock* block : *graph_) {
    for (size_t position = 0; position < block->size(); ++position) {
      const clang::Stmt* stmt = statement_at(block, position);
      points_.emplace(stmt, Point(block, position));
      if (const auto* name = dyn_cast_or_null<clang::DeclRefExpr>(stmt))
        reads_[name->getDecl()].insert(name);
    }
  }
  for (const clang::Stmt* stmt : llvm::make_first_range(points_)) {
    if (const clang::DeclRefExpr* name = overwritten_by(stmt)) reads_[name->getDecl()].erase(name);
  }
}

// Back from each read, as far as an assignment.
const std::set<Liveness::Point>& Liveness::live_points(const clang::ValueDecl* variable) {
  const auto [entry, is_new] = live_.try_emplace(variable);
  std::set<Point>& live = entry->second;
  if (!is_new) return live;
  std::vector<Point> pending;
  for (const clang::Stmt* read : reads_[variable])
    llvm::append_range(pending,
                       llvm::make_second_range(llvm::make_range(points_.equal_range(read))));
  while (!pending.empty()) {
    const auto [block, position] = pending.back();
    pending.pop_back();
    if (!live.emplace(block, position).second) continue;
    if (position > 0) {
      const clang::DeclRefExpr* name = overwritten_by(statement_at(block, position - 1));
      if (name == nullptr || name->getDecl() != variable) pending.emplace_back(block, position - 1);
      continue;
    }
    for (const clang::CFGBlock* before : block->preds()) {
      if (before != nullptr) pending.emplace_back(before, before->size());
    }
  }
  return live;
}

// Forward from each part of the code, as far as the first point outside it.
bool Liveness::is_live_after(const clang::ValueDecl* variable, std::set<const clang::Stmt*> code) {
  if (!graph_) return true;
  for (const clang::Stmt* stmt : std::set(code)) {
    for (const auto& [whole, piece] : llvm::make_range(pieces_.equal_range(stmt)))
      code.insert(piece);
  }
  std::vector<Point> pending;
  for (const clang::Stmt* stmt : code)
    llvm::append_range(pending,
                       llvm::make_second_range(llvm::make_range(points_.equal_range(stmt))));
  const std::set<Point>& live = live_points(variable);
  for (std::set<Point> seen; !pending.empty();) {
    const auto [block, position] = pending.back();
    pending.pop_back();
    if (!seen.emplace(block, position).second) continue;
    const bool is_end = position == block->size();
    const clang::Stmt* next = is_end ? block->getTerminatorStmt() : statement_at(block, position);
    if (next != nullptr && !code.contains(next)) {
      if (live.contains({block, position})) return true;
    } else if (!is_end) {
      pending.emplace_back(block, position + 1);
    } else {
      for (const clang::CFGBlock* after : block->succs()) {
        if (after != nullptr) pending.emplace_back(after, 0);
      }
    }
  }
  return false;
}

}  // namespace paracc::frontend::c
