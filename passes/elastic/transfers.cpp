#include "passes/elastic/transfers.h"

#include <algorithm>

#include "passes/analysis/accesses.h"

namespace paracc::passes {
namespace {

// Follows what a sweep's body does to the one element of a matrix that it touches.
struct Fate {
  bool is_written = false;  // on every path so far
  bool needs_old_value = false;

  void follow(const Stmt& stmt, const Symbol& matrix) {
    const auto* store = stmt->as<Store>();
    const bool writes = store != nullptr && store->target->symbol == matrix;
    for_each_own_expr(stmt, [&](const Expr& own) {
      const bool is_target = writes && own == store->target && own != store->value;
      needs_old_value |= !is_written && !is_target && mentions(own, matrix);
    });
    is_written |= writes;
    const bool before = is_written;
    bool by_all_parts = true;
    for_each_child(stmt, [&](const Stmt& child) {
      follow(child, matrix);
      if (stmt->as<Block>() != nullptr) return;
      by_all_parts &= is_written;
      is_written = before;
    });
    if (stmt->as<If>() != nullptr) is_written = by_all_parts;
  }
};

// Threads wait for each other only at a reduction, so until then an element needs one owner.
class Owners {
 public:
  // Any number but those of the two constants stands for threads that the matrix does not decide.
  static constexpr int first_leader = -1;
  static constexpr int holder = -2;

  void note(const Symbol& matrix, int owner, bool writes) {
    Use& use = uses_[matrix];
    use.owners.insert(owner);
    use.is_written |= writes;
    clash_ |= use.is_written && use.owners.size() > 1;
  }

  void note_scalar_code(const std::vector<Stmt>& statements) {
    for (const Stmt& stmt : statements) {
      const Uses uses = uses_of(stmt);
      const int owner = writes_matrix(stmt) ? first_leader : next_owner();
      for (const Symbol& symbol : uses.free()) {
        if (symbol->is_matrix()) note(symbol, owner, uses.written.contains(symbol));
      }
    }
  }

  int next_owner() { return owners_++; }
  void meet() { uses_.clear(); }
  bool clash() const { return clash_; }

 private:
  struct Use {
    std::set<int> owners;
    bool is_written = false;
  };

  SymbolMap<Use> uses_;
  int owners_ = 0;
  bool clash_ = false;
};

// Only one block's leader makes the stores, so the others would miss the scalar.
bool writes_both_kinds(const Stmt& stmt) {
  const Uses uses = uses_of(stmt);
  return writes_matrix(stmt) && std::ranges::any_of(uses.written, [&](const Symbol& symbol) {
           return !symbol->is_matrix() && !uses.declared.contains(symbol);
         });
}

class Finder {
 public:
  Finder(SweptNest& nest, const AxesTest& follows_axes)
      : nest_(nest), axes_(nest.box.all()), follows_axes_(follows_axes) {
    scalar_code_ = nest.after;
    for (const Sweep& sweep : nest.sweeps) {
      scalar_code_.insert(scalar_code_.end(), sweep.before.begin(), sweep.before.end());
      accesses_.push_back(accesses_of(sweep.body));
    }
  }

  void run() {
    if (std::ranges::any_of(scalar_code_, writes_both_kinds))
      nest_.objection = "one statement outside the inner loops sets both an element and a scalar";
    if (has_clash())
      nest_.objection = "two of its threads would use one element with no reduction between them";
    SymbolSet matrices;
    for (const Accesses& accesses : accesses_) {
      for (const auto& [symbol, list] : accesses) matrices.insert(symbol);
    }
    for (const Symbol& matrix : matrices) add_transfers(matrix);
    for (size_t sweep = 0; sweep < accesses_.size(); ++sweep) add_tables(sweep);
  }

 private:
  bool is_held(const Access& access) const { return follows_axes_(access.element, axes_); }

  bool has_clash() const {
    Owners owners;
    for (size_t sweep = 0; sweep < accesses_.size(); ++sweep) {
      owners.note_scalar_code(nest_.sweeps[sweep].before);
      const int anyone = owners.next_owner();
      for (const auto& [symbol, accesses] : accesses_[sweep]) {
        if (!symbol->is_matrix()) continue;
        const bool is_plain =
            std::ranges::all_of(accesses, [&](const Access& access) { return is_held(access); });
        owners.note(symbol, is_plain ? Owners::holder : anyone, any_writes(accesses));
      }
      if (nest_.sweeps[sweep].reduces()) owners.meet();
    }
    owners.note_scalar_code(nest_.after);
    return owners.clash();
  }

  void add_transfers(const Symbol& matrix) {
    const Uses outside = uses_of(block(scalar_code_));
    bool is_written = outside.written.contains(matrix);
    bool is_only_held = !outside.touches(matrix);
    bool has_values = matrix->role != Role::Out;
    std::map<size_t, Transfer> transfers;
    for (size_t sweep = 0; sweep < accesses_.size(); ++sweep) {
      if (!accesses_[sweep].contains(matrix)) continue;
      const std::vector<Access>& accesses = accesses_[sweep].at(matrix);
      is_written |= any_writes(accesses);
      for (const Access& access : accesses) {
        is_only_held &= is_held(access);
        if (is_held(access)) transfers[sweep].element = access.element;
      }
      if (!transfers.contains(sweep)) continue;
      Fate fate;
      fate.follow(nest_.sweeps[sweep].body, matrix);
      Transfer& transfer = transfers[sweep];
      transfer.is_stored = any_writes(accesses);
      transfer.is_loaded = fate.needs_old_value || !fate.is_written;
      if (transfer.is_loaded && !has_values) return;
      has_values = true;
    }
    if (is_written && !is_only_held) return;
    for (auto& [sweep, transfer] : transfers)
      nest_.sweeps[sweep].transfers[matrix] = std::move(transfer);
  }

  void add_tables(size_t position) {
    Sweep& sweep = nest_.sweeps[position];
    SymbolSet moving = uses_of(sweep.body).declared;
    for (const Axis& axis : nest_.box.leading) moving.insert(axis.index);
    for (const Axis& axis : nest_.box.trailing) moving.insert(axis.index);
    for (const auto& [matrix, accesses] : accesses_[position]) {
      for (const Access& access : accesses) {
        if (matrix->role == Role::In && follows_axes_(access.element, nest_.box.trailing)) {
          sweep.tables[matrix] = access.element;
        } else if (matrix->is_matrix() && reads_any(access.element, moving)) {
          nest_.moves_all &= sweep.transfers.contains(matrix) && is_held(access);
        }
      }
    }
  }

  SweptNest& nest_;
  std::vector<Axis> axes_;
  const AxesTest& follows_axes_;
  std::vector<Stmt> scalar_code_;
  std::vector<Accesses> accesses_;  // by sweep
};

}  // namespace

void find_transfers(SweptNest& nest, const AxesTest& follows_axes) {
  Finder(nest, follows_axes).run();
}

}  // namespace paracc::passes
