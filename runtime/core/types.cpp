#include "runtime/core/types.h"

#include <array>

namespace parac {
namespace {

// kDLBool, kDLFloat8_e4m3fn and kDLFloat8_e5m2, which older copies of dlpack.h lack.
constexpr uint8_t bool_code = 6;
constexpr uint8_t e4m3_code = 10;
constexpr uint8_t e5m2_code = 12;

struct TypeFacts {
  const char* name;
  uint8_t code;
  uint8_t bits;
};

constexpr std::array<TypeFacts, PARAC_DOUBLE + 1> facts = {{
    {"bool", bool_code, 8},
    {"char", kDLInt, 8},
    {"uchar", kDLUInt, 8},
    {"short", kDLInt, 16},
    {"ushort", kDLUInt, 16},
    {"int", kDLInt, 32},
    {"uint", kDLUInt, 32},
    {"long", kDLInt, 64},
    {"ulong", kDLUInt, 64},
    {"float8_e4m3", e4m3_code, 8},
    {"float8_e5m2", e5m2_code, 8},
    {"half", kDLFloat, 16},
    {"bfloat16", kDLBfloat, 16},
    {"float", kDLFloat, 32},
    {"double", kDLFloat, 64},
}};

TypeFacts facts_of(parac_type type) {
  const auto position = static_cast<size_t>(type);
  return position < facts.size() ? facts[position] : TypeFacts{"unknown", kDLOpaqueHandle, 0};
}

std::string dlpack_name(DLDataType dtype) {
  static constexpr std::array kinds = {"int",    "uint",    "float", "handle",
                                       "bfloat", "complex", "bool"};
  std::string name = dtype.code < kinds.size()
                         ? kinds[dtype.code]
                         : "DLPack code " + std::to_string(dtype.code) + ", bits ";
  name += std::to_string(dtype.bits);
  if (dtype.lanes != 1) name.append("x").append(std::to_string(dtype.lanes));
  return name;
}

}  // namespace

bool matches(DLDataType dtype, parac_type type) {
  const TypeFacts wanted = facts_of(type);
  return dtype.code == wanted.code && dtype.bits == wanted.bits && dtype.lanes == 1;
}

bool holds(parac_type type, int64_t value) {
  const TypeFacts limits = facts_of(type);
  if (type == PARAC_BOOL) return value == 0 || value == 1;
  if (limits.bits == 64) return true;
  const int64_t count = int64_t{1} << limits.bits;
  const int64_t lowest = limits.code == kDLInt ? -count / 2 : 0;
  return value >= lowest && value < lowest + count;
}

std::string describe(DLDataType dtype) {
  for (size_t position = 0; position < facts.size(); ++position) {
    const auto type = static_cast<parac_type>(position);
    if (!matches(dtype, type)) continue;
    const std::string name = facts[position].name;
    return dtype.code > kDLFloat ? name : name + " (" + dlpack_name(dtype) + ")";
  }
  return dlpack_name(dtype);
}

}  // namespace parac

const char* parac_type_name(parac_type type) { return parac::facts_of(type).name; }

DLDataType parac_dtype(parac_type type) {
  const parac::TypeFacts facts = parac::facts_of(type);
  return {facts.code, facts.bits, 1};
}
