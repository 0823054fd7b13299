// Which of a kernel's outer statements the launcher can run. It never waits for the device, so it
// cannot see any value that comes from a matrix.
#pragma once

#include "passes/support/build.h"

namespace paracc::passes {

enum class Site : uint8_t {
  Host,     // its parts have sites of their own
  Guarded,  // an If that the device decides, around launches that the host makes in any case
  Grid,     // a parallel loop, which gets a launch
  Device,   // anything else, which one thread or one block runs
};

class HostCode {
 public:
  explicit HostCode(const Function& kernel);

  // For the body, and for each part of a Host or Guarded statement.
  Site site_of(const Stmt& stmt) const { return sites_.at(stmt.get()); }
  // The scalars declared in host code whose values only the device has.
  const SymbolSet& device_scalars() const { return device_scalars_; }
  bool can_evaluate(const Expr& expr) const;

  // Rewrites each Grid and Device statement.
  Stmt rewrite_device_parts(const std::function<Stmt(const Stmt&, Site)>& change) const;

 private:
  struct Summary {
    bool launches = false;  // has a Grid statement, or one that asks for a block
    bool uses_device = false;
    bool is_stranded = false;  // has device code that jumps out of it
  };

  Summary classify(const Stmt& stmt, bool is_guarded);
  Summary classify_simple(const Stmt& stmt, bool is_guarded);
  Summary send_to_device(const Stmt& stmt, Site site);
  bool can_evaluate_own(const Stmt& stmt, bool is_guarded) const;

  Stmt body_;
  std::map<const StmtNode*, Site> sites_;
  SymbolSet device_scalars_;
};

}  // namespace paracc::passes
