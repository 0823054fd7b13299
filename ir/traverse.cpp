#include "ir/traverse.h"

#include <algorithm>
#include <type_traits>

#include "ir/function.h"

namespace paracc::ir {
namespace {

template <typename Node, typename... Kinds>
constexpr bool is_one_of = (std::is_same_v<std::remove_const_t<Node>, Kinds> || ...);

// These two list the fields of each node once, for both reading and rebuilding.
template <typename Node, typename Action>
void child_fields(Node& node, const Action& act) {
  if constexpr (is_one_of<Node, Block>) {
    for (auto& child : node.statements) act(child);
  } else if constexpr (is_one_of<Node, If>) {
    act(node.then);
    act(node.otherwise);
  } else if constexpr (is_one_of<Node, For, While, Scope, Launch>) {
    act(node.body);
    if constexpr (is_one_of<Node, While>) act(node.step);
  }
}

template <typename Node, typename Action>
void expr_fields(Node& node, const Action& action) {
  const auto act = [&](auto&... fields) { ((fields ? action(fields) : void()), ...); };
  if constexpr (is_one_of<Node, Declare>) {
    for (auto& value : node.values) act(value);
    act(node.shared_offset);
  } else if constexpr (is_one_of<Node, Store, Atomic>) {
    act(node.value, node.target);
    if constexpr (is_one_of<Node, Store>) act(node.count);
  } else if constexpr (is_one_of<Node, If, While, Check>) {
    act(node.condition);
  } else if constexpr (is_one_of<Node, For>) {
    act(node.begin, node.end, node.step, node.sharing.is_worthwhile);
    for (auto& element : node.sharing.fetched) act(element);
  } else if constexpr (is_one_of<Node, Return>) {
    act(node.value);
  } else if constexpr (is_one_of<Node, Invoke>) {
    for (auto& argument : node.arguments) {
      for (auto& subscript : argument.leading) act(subscript);
      act(argument.value, argument.begin, argument.end);
    }
  } else if constexpr (is_one_of<Node, Print>) {
    for (auto& argument : node.arguments) act(argument);
  } else if constexpr (is_one_of<Node, Launch>) {
    act(node.blocks, node.shared_bytes);
    if (auto& sizing = node.sizing)
      act(sizing->threads, sizing->team_blocks, sizing->is_cooperative);
  } else if constexpr (is_one_of<Node, Collective>) {
    for (auto& argument : node.arguments) act(argument);
  }
}

void add_symbols(const Expr& expr, SymbolSet& symbols) {
  if (expr->is_read()) symbols.insert(expr->symbol);
  for (const Expr& operand : expr->operands) add_symbols(operand, symbols);
}

void add_invoke_uses(const Invoke& invoke, Uses& uses) {
  if (invoke.result) uses.written.insert(invoke.result);
  for (size_t position = 0; position < invoke.arguments.size(); ++position) {
    const Symbol& matrix = invoke.arguments[position].matrix;
    const Role role = invoke.callee->parameters[position]->role;
    if (matrix && role != Role::Out) uses.read.insert(matrix);
    if (matrix && role != Role::In) uses.written.insert(matrix);
  }
}

void add_own_uses(const Stmt& stmt, Uses& uses) {
  if (const auto* store = stmt->as<Store>()) {
    uses.written.insert(store->target->symbol);
    for (const Expr& subscript : store->target->operands) add_symbols(subscript, uses.read);
    add_symbols(store->value, uses.read);
    if (store->count) add_symbols(store->count, uses.read);
    return;
  }
  for_each_own_expr(stmt, [&](const Expr& expr) { add_symbols(expr, uses.read); });
  if (const auto* declare = stmt->as<Declare>()) {
    uses.declared.insert(declare->symbol);
    for (const Expr& extent : declare->symbol->extents) add_symbols(extent, uses.read);
  } else if (const auto* loop = stmt->as<For>()) {
    uses.declared.insert(loop->index);
  } else if (const auto* atomic = stmt->as<Atomic>()) {
    uses.written.insert(atomic->target->symbol);
    if (atomic->result) uses.written.insert(atomic->result);
  } else if (const auto* invoke = stmt->as<Invoke>()) {
    add_invoke_uses(*invoke, uses);
  } else if (const auto* check = stmt->as<Check>()) {
    uses.read.insert(check->shown.begin(), check->shown.end());
  } else if (const auto* collective = stmt->as<Collective>()) {
    std::vector<Symbol> exchanged;
    for (const Reduction& reduction : collective->reductions) {
      exchanged.insert(exchanged.end(), reduction.values.begin(), reduction.values.end());
    }
    for (const Symbol& memory : {collective->scratch, collective->meeting}) {
      if (memory) exchanged.push_back(memory);
    }
    uses.read.insert(exchanged.begin(), exchanged.end());
    uses.written.insert(exchanged.begin(), exchanged.end());
  }
}

}  // namespace

void for_each_child(const Stmt& stmt, const StmtVisitor& visit) {
  std::visit([&](const auto& node) { child_fields(node, visit); }, stmt->data);
}

void for_each_own_expr(const Stmt& stmt, const ExprVisitor& visit) {
  std::visit([&](const auto& node) { expr_fields(node, visit); }, stmt->data);
}

Stmt map_children(const Stmt& stmt, const StmtRewriter& rewrite) {
  std::vector<Stmt> children;
  bool changed = false;
  for_each_child(stmt, [&](const Stmt& child) {
    children.push_back(rewrite(child));
    changed |= children.back() != child;
  });
  if (!changed) return stmt;
  if (stmt->as<Block>() != nullptr) return block(children);
  StmtData data = stmt->data;
  auto next = children.begin();
  std::visit([&](auto& node) { child_fields(node, [&](Stmt& child) { child = *next++; }); }, data);
  return make(std::move(data), stmt->range);
}

Stmt map_own_exprs(const Stmt& stmt, const ExprRewriter& rewrite) {
  std::vector<Expr> exprs;
  bool changed = false;
  for_each_own_expr(stmt, [&](const Expr& expr) {
    exprs.push_back(rewrite(expr));
    changed |= exprs.back() != expr;
  });
  if (!changed) return stmt;
  StmtData data = stmt->data;
  auto next = exprs.begin();
  std::visit([&](auto& node) { expr_fields(node, [&](Expr& expr) { expr = *next++; }); }, data);
  return make(std::move(data), stmt->range);
}

Expr map_operands(const Expr& expr, const ExprRewriter& rewrite) {
  std::vector<Expr> operands;
  operands.reserve(expr->operands.size());
  for (const Expr& operand : expr->operands) operands.push_back(rewrite(operand));
  return with_operands(expr, std::move(operands));
}

void walk(const Expr& expr, const ExprVisitor& visit) {
  visit(expr);
  for (const Expr& operand : expr->operands) walk(operand, visit);
}

void walk(const Stmt& stmt, const StmtVisitor& visit) {
  visit(stmt);
  for_each_child(stmt, [&](const Stmt& child) { walk(child, visit); });
}

void walk_exprs(const Stmt& stmt, const ExprVisitor& visit) {
  walk(stmt, [&](const Stmt& inner) {
    for_each_own_expr(inner, [&](const Expr& expr) { walk(expr, visit); });
  });
}

bool contains(const Expr& expr, const std::function<bool(const Expr&)>& wanted) {
  return wanted(expr) || std::ranges::any_of(expr->operands, [&](const Expr& operand) {
           return contains(operand, wanted);
         });
}

bool contains(const Stmt& stmt, const std::function<bool(const Stmt&)>& wanted) {
  bool found = wanted(stmt);
  for_each_child(stmt, [&](const Stmt& child) { found = found || contains(child, wanted); });
  return found;
}

Expr rewrite(const Expr& expr, const ExprRewriter& change) {
  return change(map_operands(expr, [&](const Expr& operand) { return rewrite(operand, change); }));
}

Stmt rewrite(const Stmt& stmt, const StmtRewriter& change) {
  return change(map_children(stmt, [&](const Stmt& child) { return rewrite(child, change); }));
}

Stmt rewrite_exprs(const Stmt& stmt, const ExprRewriter& change) {
  return rewrite(stmt, [&](const Stmt& inner) {
    return map_own_exprs(inner, [&](const Expr& expr) { return rewrite(expr, change); });
  });
}

SymbolSet Uses::free() const {
  SymbolSet symbols = read;
  symbols.insert(written.begin(), written.end());
  std::erase_if(symbols, [&](const Symbol& symbol) { return declared.contains(symbol); });
  return symbols;
}

Uses uses_of(const Stmt& stmt) {
  Uses uses;
  walk(stmt, [&](const Stmt& inner) { add_own_uses(inner, uses); });
  return uses;
}

SymbolSet symbols_of(const Expr& expr) {
  SymbolSet symbols;
  add_symbols(expr, symbols);
  return symbols;
}

bool mentions(const Expr& expr, const Symbol& symbol) {
  return contains(expr, [&](const Expr& part) { return part->symbol == symbol; });
}

bool derives_from(const Expr& expr, const SymbolSet& sources) {
  if (expr->is_read()) return sources.contains(expr->symbol);
  return std::ranges::any_of(expr->operands,
                             [&](const Expr& part) { return derives_from(part, sources); });
}

SymbolSet with_derived(SymbolSet sources, const Stmt& code) {
  walk(code, [&](const Stmt& stmt) {
    const auto* store = stmt->as<Store>();
    const auto* local = stmt->as<Declare>();
    if (store != nullptr && store->target->operands.empty() && derives_from(store->value, sources))
      sources.insert(store->target->symbol);
    if (local != nullptr && !local->values.empty() && derives_from(local->values[0], sources))
      sources.insert(local->symbol);
  });
  return sources;
}

}  // namespace paracc::ir
