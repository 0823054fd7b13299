// What the fuzzer's C and C++ programs include. See harness.c.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST = 40 };  // above every size
enum Kind { BYTES, SHORTS, INTS, LONGS, FLOATS, DOUBLES, RECORDS, KEYS, OFFSETS };

typedef float real;
typedef struct {
  double d;
  int i;
  unsigned u;
  float w[3];
  short s;
  unsigned char c[2];
} Record;

struct Call {
  long n, m, ld, inc;
  long overlap;  // if not 0, two pointers are this less 3 elements apart
};
extern void (*const functions[])(const struct Call*);

// The next array of the call.
void* fenced(enum Kind kind, size_t element_bytes);
void fill(enum Kind kind, void* array, size_t bytes);
void show(const void* array, size_t bytes);
// The section that a data directive may name.
long first_of(const void* array, size_t element_bytes);
long count_of(const void* array, size_t element_bytes);

// For the build that measures. It gives up a call that fails a check.
void note(const void* address, size_t bytes);
void check(int holds);

#ifdef __cplusplus
}
#define AUTO auto
#else
#define AUTO __auto_type
#endif

#define CHECKED(place, action)                                 \
  (*({                                                         \
    AUTO at_ = &(place);                                       \
    action;                                                    \
    check((__typeof__(*at_))0.5 == 0 || fabs(*at_) < 1 << 16); \
    at_;                                                       \
  }))
#define EXACT(place) CHECKED(place, )
#define TOUCH(place) CHECKED(place, note(at_, sizeof *at_))
#define INSIDE(subscript, length)     \
  ({                                  \
    long inside_ = (long)(subscript); \
    check(inside_ >= 0);              \
    check(inside_ < (long)(length));  \
    inside_;                          \
  })

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define FOR(type, i, n) for (type i = 0; i < (n); ++i)
#define FLAT(i, j, cols) ((i) * (cols) + (j))

#ifdef __cplusplus
#include <span>
#include <vector>

// Lays a vector over an array that is there already.
template <typename T>
struct Over {
  using value_type = T;
  T* array;
  T* allocate(size_t /*count*/) { return array; }
  void deallocate(T* /*array*/, size_t /*count*/) {}
  void construct(T* /*element*/) {}
};
#endif
