// Asks addr2line and nm about the program and its shared objects.
#pragma once

#include <link.h>

#include <cstdint>
#include <string>
#include <vector>

namespace parac::sim {

// Null if the address is in none.
const link_map* module_of(const void* code);

// What addr2line prints for these addresses of the module's code.
std::string addr2line(const link_map& module, const std::vector<const void*>& code,
                      const char* options);

struct LinkedSymbol {
  std::string name;  // Mangled.
  uintptr_t address;
  size_t bytes;
  unsigned object_file;  // Tells apart local symbols of one name. 0 for any other.
};

// None if the module is stripped.
std::vector<LinkedSymbol> symbols_of(const link_map& module);

}  // namespace parac::sim
