#include "frontend/c/shapes.h"

namespace paracc::frontend::c {

const clang::Stmt* without_labels(const clang::Stmt* stmt) {
  if (const auto* label = dyn_cast<clang::LabelStmt>(stmt))
    return without_labels(label->getSubStmt());
  if (const auto* label = dyn_cast<clang::SwitchCase>(stmt))
    return without_labels(label->getSubStmt());
  const auto* attributed = dyn_cast<clang::AttributedStmt>(stmt);
  return attributed != nullptr && !isa<clang::NullStmt>(attributed->getSubStmt())
             ? without_labels(attributed->getSubStmt())
             : stmt;
}

bool is_closed(const clang::Stmt* stmt) {
  if (isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt>(stmt)) return true;
  return !isa<clang::Expr>(stmt) && std::ranges::any_of(stmt->children(), [&](const auto* part) {
    return part != nullptr && part->getEndLoc() == stmt->getEndLoc() && is_closed(part);
  });
}

const clang::Stmt* without_wrapper(const clang::Stmt* stmt, const clang::ASTContext& ast) {
  if (stmt->getBeginLoc().isFileID()) return stmt;
  if (const auto* once = dyn_cast<clang::DoStmt>(stmt)) {
    bool repeats = true;
    if (!once->getCond()->isValueDependent() &&
        once->getCond()->EvaluateAsBooleanCondition(repeats, ast) && !repeats) {
      return without_wrapper(once->getBody(), ast);
    }
  }
  const auto* block = dyn_cast<clang::CompoundStmt>(stmt);
  return block != nullptr && block->size() == 1 ? without_wrapper(block->body_front(), ast) : stmt;
}

LoopParts parts_of(const clang::Stmt* loop) {
  if (const auto* counted = dyn_cast<clang::ForStmt>(loop)) {
    return {counted->getInit(), counted->getCond(), counted->getBody(), counted->getInc(),
            counted->getConditionVariable() != nullptr};
  }
  if (const auto* first = dyn_cast<clang::WhileStmt>(loop)) {
    return {.condition = first->getCond(),
            .body = first->getBody(),
            .declares_condition = first->getConditionVariable() != nullptr};
  }
  if (const auto* last = dyn_cast<clang::DoStmt>(loop))
    return {.body = last->getBody(), .next = last->getCond()};
  const auto* each = cast<clang::CXXForRangeStmt>(loop);
  return {.start = each->getRangeInit(), .body = each->getBody()};
}

}  // namespace paracc::frontend::c
