// Checks the promise of each `parallel for` against what its iterations really touch.
#pragma once

#include <limits>
#include <optional>

#include "ir/reference/interpreter.h"

namespace paracc::ir::reference {

enum class Touch : uint8_t { Read, Write, Update, Atomic };

// A place in the program that touches a variable.
struct Site {
  SourceRange range;
  Touch touch = Touch::Read;
  Combiner combiner = Combiner::Sum;  // of an Update
};

// The iteration that first touched an element, or that gave a scalar its value.
struct Visit {
  uint64_t loop_run : 63 = 0;
  bool exclusive : 1 = false;  // no other iteration may touch the element in any way
  int64_t iteration = 0;
  const Site* site = nullptr;
};

struct History {
  // How many promised loops enclose the declaration. Each of their iterations has a fresh copy.
  // What is never written keeps the default, and so is never watched.
  size_t private_levels = std::numeric_limits<size_t>::max();
  size_t elements = 1;
  std::vector<std::vector<Visit>> levels;
};

// Two iterations that touch the same thing.
struct Breach {
  const For* loop;
  Visit earlier;
  Visit later;

  Fault fault(std::string_view touched) const;
};

// The promised loops that are running, outermost first.
class Promises {
 public:
  void enter(const For& loop) { open_.push_back({.loop = &loop, .run = ++runs_}); }
  void begin_iteration(int64_t iteration) { open_.back().iteration = iteration; }
  void leave() { open_.pop_back(); }

  size_t depth() const { return open_.size(); }
  bool watches(const History& history) const { return history.private_levels < open_.size(); }

  std::optional<Breach> touch_element(History& history, size_t element, const Site& site) const;
  // Iterations may share a scalar as a temporary, since each then gets a copy.
  std::optional<Breach> touch_scalar(History& history, const Site& site) const;

 private:
  struct Open {
    const For* loop;
    uint64_t run;
    int64_t iteration = 0;

    Visit visit(const Site& site) const;
  };

  std::vector<Open> open_;
  uint64_t runs_ = 0;
};

}  // namespace paracc::ir::reference
