// CUDA's atomic functions.
#include <device_functions.h>

#include <algorithm>

#include "runtime/sim/access.h"

using namespace parac::sim;

#define DEFINE_ATOMIC(name, T, result)                                                         \
  T name(T* address, T value) {                                                                \
    return atomic(this_frame(), address, [=]([[maybe_unused]] T old) -> T { return result; }); \
  }
#define DEFINE_INTEGER_ATOMICS(T)                   \
  DEFINE_ATOMIC(atomicMin, T, std::min(old, value)) \
  DEFINE_ATOMIC(atomicMax, T, std::max(old, value)) \
  DEFINE_ATOMIC(atomicAnd, T, (old & value))        \
  DEFINE_ATOMIC(atomicOr, T, old | value)           \
  DEFINE_ATOMIC(atomicXor, T, old ^ value)
#define DEFINE_COMPARE_AND_SWAP(T)                                                              \
  T atomicCAS(T* address, T expected, T value) {                                                \
    return atomic(this_frame(), address, [=](T old) { return old == expected ? value : old; }); \
  }

DEFINE_INTEGER_ATOMICS(int)
DEFINE_INTEGER_ATOMICS(unsigned)
DEFINE_INTEGER_ATOMICS(long long)
DEFINE_INTEGER_ATOMICS(unsigned long long)

DEFINE_ATOMIC(atomicAdd, int, static_cast<unsigned>(old) + value)
DEFINE_ATOMIC(atomicAdd, unsigned, old + value)
DEFINE_ATOMIC(atomicAdd, unsigned long long, old + value)
DEFINE_ATOMIC(atomicAdd, float, old + value)
DEFINE_ATOMIC(atomicAdd, double, old + value)
DEFINE_ATOMIC(atomicSub, int, static_cast<unsigned>(old) - value)
DEFINE_ATOMIC(atomicSub, unsigned, old - value)
DEFINE_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
DEFINE_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
DEFINE_ATOMIC(atomicExch, int, value)
DEFINE_ATOMIC(atomicExch, unsigned, value)
DEFINE_ATOMIC(atomicExch, unsigned long long, value)
DEFINE_ATOMIC(atomicExch, float, value)

DEFINE_COMPARE_AND_SWAP(int)
DEFINE_COMPARE_AND_SWAP(unsigned)
DEFINE_COMPARE_AND_SWAP(unsigned short)
DEFINE_COMPARE_AND_SWAP(unsigned long long)
