#include "ir/function.h"

namespace paracc::ir {

std::vector<Symbol> Function::implied() const {
  std::vector<Symbol> symbols;
  for (const Symbol& parameter : parameters) {
    if (parameter->presence) symbols.push_back(parameter->presence);
    if (parameter->denseness) symbols.push_back(parameter->denseness);
    symbols.insert(symbols.end(), parameter->strides.begin(), parameter->strides.end());
  }
  return symbols;
}

std::vector<Symbol> Function::flags() const {
  std::vector<Symbol> symbols = implied();
  std::erase_if(symbols, [](const Symbol& symbol) { return symbol->type != Type::Bool; });
  return symbols;
}

}  // namespace paracc::ir
