// The values that the host could learn only by doing a region's work: the matrices, the variables
// other than counters, and each scalar that those decide, by its value or by whether it is
// assigned.
#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

class RegionData {
 public:
  explicit RegionData(const Stmt& code);

  bool decides(const Expr& expr) const { return derives_from(expr, symbols_); }
  // Whether it decides one of the statement's own expressions.
  bool decides(const Stmt& stmt) const;
  // Whether it decides on a jump out of this loop or Scope.
  bool cuts(const Stmt& stmt) const;
  // When the condition has this value, whatever the data.
  Expr surely(const Expr& condition, bool value) const;

 private:
  void visit(const Stmt& stmt, bool is_under_data);

  SymbolSet symbols_;
  std::set<Label> cut_by_data_;
};

// Whether the condition may be one that keeps an index in bounds, as `i < length[0]` does.
bool tests_index(const Expr& condition);

}  // namespace paracc::passes
