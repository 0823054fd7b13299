// What must hold before the host evaluates a spelling. It does so ahead of the region, so it has to
// repeat the region's own tests, as in `l > 0 ? layers[l - 1]->w[i] : 0`.
#include <llvm/ADT/StringExtras.h>

#include "frontend/c/translator.h"
#include "ir/traverse.h"

namespace paracc::frontend::c {
namespace {

std::vector<ir::Expr> conjuncts_of(const ir::Expr& condition) {
  if (!condition->is(ir::Op::And)) return {condition};
  std::vector<ir::Expr> parts = conjuncts_of(condition->operands[0]);
  llvm::append_range(parts, conjuncts_of(condition->operands[1]));
  return parts;
}

}  // namespace

std::string both(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : fmt::format("{} && {}", first, second);
}

// Empty if the host cannot tell. Those that it has to leave out go into `unspelled`.
std::string Translator::spelled_conditions(const std::vector<ir::Expr>& conditions,
                                           std::vector<ir::Expr>& unspelled) const {
  std::string all;
  for (const ir::Expr& condition : conditions) {
    for (const ir::Expr& part : conjuncts_of(condition)) {
      std::vector<const Object*> reads;
      const std::string text = spelled(part, reads, false);
      // The device may have a newer value of what a pointer can reach.
      if (text.empty() || std::ranges::any_of(reads, &Object::is_aliasable)) {
        unspelled.push_back(part);
      } else {
        all = both(all, text);
      }
    }
  }
  return all;
}

// To read an element that does not exist is harmless, but not to follow a pointer in it.
std::string Translator::condition_for(const Object& element, bool is_followed,
                                      const ir::Stmt& body) const {
  std::set<std::string> ways;
  for (const std::vector<ir::Expr>& conditions : element.reached_if) {
    std::vector<ir::Expr> unspelled;
    ways.insert(spelled_conditions(conditions, unspelled));
    const ir::SymbolSet choosers = is_followed && !unspelled.empty()
                                       ? ir::with_derived(element.chosen_by, body)
                                       : ir::SymbolSet();
    const auto tests_choice = [&](const ir::Expr& part) {
      return ir::derives_from(part, choosers);
    };
    if (std::ranges::any_of(unspelled, tests_choice)) {
      refuse(fmt::format(
          "a pointer in '{}', which it follows under a condition that the host cannot test first",
          element.spelling));
    }
  }
  if (ways.empty() || ways.contains("")) return {};
  return ways.size() == 1 ? *ways.begin() : fmt::format("(({}))", llvm::join(ways, ") || ("));
}

std::string Translator::guard_of(const Object& object, const ir::Stmt& body) const {
  std::string guard = object.guard;
  for (const Object* step = &object; step != nullptr; step = step->reached_through)
    guard = both(condition_for(*step, object.guard != step->guard, body), guard);
  return guard;
}

}  // namespace paracc::frontend::c
