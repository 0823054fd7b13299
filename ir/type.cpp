#include "ir/type.h"

#include <algorithm>
#include <array>

namespace paracc::ir {
namespace {

struct TypeFacts {
  std::string_view name;
  int bytes;
  int exact_bits;  // of magnitude
};

constexpr std::array<TypeFacts, 15> facts = {{
    {"bool", 1, 1},
    {"char", 1, 7},
    {"uchar", 1, 8},
    {"short", 2, 15},
    {"ushort", 2, 16},
    {"int", 4, 31},
    {"uint", 4, 32},
    {"long", 8, 63},
    {"ulong", 8, 64},
    {"float8_e4m3", 1, 4},
    {"float8_e5m2", 1, 3},
    {"half", 2, 11},
    {"bfloat16", 2, 8},
    {"float", 4, 24},
    {"double", 8, 53},
}};

const TypeFacts& facts_of(Type type) { return facts.at(static_cast<size_t>(type)); }

}  // namespace

std::string_view name_of(Type type) { return facts_of(type).name; }

std::optional<Type> type_named(std::string_view name) {
  const auto* found = std::ranges::find(facts, name, &TypeFacts::name);
  if (found == facts.end()) return std::nullopt;
  return static_cast<Type>(found - facts.begin());
}

int bytes_of(Type type) { return facts_of(type).bytes; }

Type promoted(Type type) {
  if (is_storage(type)) return Type::Float;
  return std::max(type, Type::Int);
}

// The promoted types are declared in the order of C's ranks.
Type common_type(Type left, Type right) { return std::max(promoted(left), promoted(right)); }

Type bits_type(Type type) {
  switch (bytes_of(type)) {
    case 1: return Type::UChar;
    case 2: return Type::UShort;
    case 4: return Type::UInt;
    default: return Type::ULong;
  }
}

bool holds_every_value(Type to, Type from) {
  if (to == from) return true;
  if (is_floating(from)) return is_floating(to) && bytes_of(to) > bytes_of(from);
  if (is_signed_integer(from) && is_integer(to) && !is_signed_integer(to)) return false;
  return facts_of(to).exact_bits >= facts_of(from).exact_bits;
}

}  // namespace paracc::ir
