// Turning a `when` into a branch of the launcher, with one version of a nest on each side.
#pragma once

#include "ir/diagnostic.h"
#include "passes/analysis/facts.h"

namespace paracc::passes {

class Splitter {
 public:
  Splitter(const Facts& facts, Diagnostics& diagnostics)
      : facts_(facts), diagnostics_(diagnostics) {}

  using LoopTest = std::function<bool(const Stmt&)>;

  // Decides the conditions of the loops in the code that are `wanted`, outside all of it.
  Stmt split(const Stmt& code, const LoopTest& wanted);
  Stmt split_all(const Stmt& code);
  Stmt split_own(const Stmt& loop);

  // Rewrites the children, whose conditions are then decided in the light of a branch around them.
  Stmt descend(const Stmt& stmt, const StmtRewriter& visit);

 private:
  Stmt split(const Stmt& code, const LoopTest& wanted, int& added);
  std::optional<bool> outcome_of(const Expr& condition);
  Expr still_open(const Expr& condition) const;

  const Facts& facts_;
  Diagnostics& diagnostics_;
  std::vector<Expr> premises_;
  bool last_outcome_ = false;
  // By position and first store.
  std::map<std::pair<std::string, uint32_t>, int> added_versions_;
};

}  // namespace paracc::passes
