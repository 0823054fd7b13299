// Asks addr2line about the program and its shared objects.
#pragma once

#include <link.h>

#include <string>
#include <vector>

namespace parac::sim {

// Null if the address is in none.
const link_map* module_of(const void* code);

// What addr2line prints for these addresses of the module's code.
std::string addr2line(const link_map& module, const std::vector<const void*>& code,
                      const char* options);

}  // namespace parac::sim
