// Stand-in for CUDA's vector types and their make_ functions.
#pragma once

#define PARAC_VECTORS(name, T)                                                  \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##1 make_##name##1(T x) { return {x}; }                            \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
PARAC_VECTORS(char, signed char)
PARAC_VECTORS(uchar, unsigned char)
PARAC_VECTORS(short, short)
PARAC_VECTORS(ushort, unsigned short)
PARAC_VECTORS(int, int)
PARAC_VECTORS(uint, unsigned)
PARAC_VECTORS(long, long)
PARAC_VECTORS(ulong, unsigned long)
PARAC_VECTORS(longlong, long long)
PARAC_VECTORS(ulonglong, unsigned long long)
PARAC_VECTORS(float, float)
PARAC_VECTORS(double, double)
#undef PARAC_VECTORS

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
