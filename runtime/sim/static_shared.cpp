#include "runtime/sim/static_shared.h"

#include <algorithm>
#include <map>

#include "runtime/sim/binutils.h"
#include "runtime/sim/mapping.h"
#include "runtime/sim/model.h"

namespace parac::sim {
namespace {

struct Variables {
  std::map<uintptr_t, size_t, std::greater<>> bytes;  // By address.
  std::multimap<uintptr_t, uintptr_t> by_function;
};

// A mangled name starts so if its variable is local to the function.
std::string prefix_of_locals(const std::string& function) {
  return function.starts_with("_Z") ? "_ZZ" + function.substr(2) + "E"
                                    : "_ZZ" + std::to_string(function.size()) + function + "E";
}

Variables find_variables() {
  const auto begin = reinterpret_cast<uintptr_t>(statics_begin);
  const auto end = reinterpret_cast<uintptr_t>(statics_end);
  if (begin == end) return {};
  const std::vector<LinkedSymbol> symbols = symbols_of(*module_of(statics_begin));
  Variables found;
  std::multimap<std::string, const LinkedSymbol*> by_name;
  for (const LinkedSymbol& symbol : symbols) {
    if (symbol.address < begin || symbol.address >= end) continue;
    found.bytes[symbol.address] = symbol.bytes;
    by_name.emplace(symbol.name, &symbol);
  }
  for (const LinkedSymbol& function : symbols) {
    const std::string prefix = prefix_of_locals(function.name);
    for (auto each = by_name.lower_bound(prefix);
         each != by_name.end() && each->first.starts_with(prefix); ++each) {
      // Without file names, static functions of one name cannot be told apart.
      if (function.object_file == 0 ? by_name.count(each->first) == 1
                                    : function.object_file == each->second->object_file)
        found.by_function.emplace(function.address, each->second->address);
    }
  }
  return found;
}

const Variables& all_variables() {
  // Never destroyed, since a destructor of the program may launch a kernel.
  static const Variables* const variables = new Variables(find_variables());
  return *variables;
}

}  // namespace

StaticUse::StaticUse(const void* kernel) {
  const auto [first, last] =
      all_variables().by_function.equal_range(reinterpret_cast<uintptr_t>(kernel));
  std::for_each(first, last, [&](const auto& own) { add(own.second); });
}

bool StaticUse::add(uintptr_t address) {
  const auto variable = all_variables().bytes.lower_bound(address);
  if (variable == all_variables().bytes.end() || !variables_.insert(variable->first).second)
    return false;
  bytes_ += variable->second;
  return true;
}

// Dynamic shared memory follows them, aligned for any access.
size_t StaticUse::bytes() const { return round_up(bytes_, model::widest_access); }

}  // namespace parac::sim
