/* What paracc adds to a C or C++ file that has directives. Not a stable interface.
   It comes before the file's own feature macros, so it includes nothing. */
#ifndef PARAC_REGIONS_H
#define PARAC_REGIONS_H

/* The file's own warning flags are not meant for these macros. */
#if __INCLUDE_LEVEL__
#pragma GCC system_header
#endif

/* NOLINTBEGIN(modernize-*): this is C. */

#ifdef __cplusplus
extern "C" {
#endif

struct parac_region;

#define PARAC_HIDDEN __attribute__((visibility("hidden")))
#define PARAC_UNTIL(end) __attribute__((cleanup(end), unused))

/* The arguments are those that the region lists. Gives 0 if the host must run the region itself,
   and then call parac_leave_host. */
int parac_run_region(const struct parac_region* region, ...);

/* Between these, the host has the current value of everything, resident or not. */
int parac_enter_host(void);
void parac_leave_host(int* unused);

/* A thread's regions leave their arrays on the device. These come before host code that touches
   some of them, that may touch any, and that ends the life of an object. */
void parac_host_access(const struct parac_region* statement, ...);
void parac_flush(void);
void parac_forget(__SIZE_TYPE__ bytes, ...);

/* By these a caller tells the next function that it need not flush before it returns. */
void parac_hold(void);
int parac_is_held(void);
void parac_flush_unless(int is_held);

/* A clause of a directive. The variable arguments are its first byte and the one after its last. */
struct parac_section {
  void* begin;
  __SIZE_TYPE__ bytes;
};
struct parac_section parac_enter_section(const char* where, int use, ...);
void parac_exit_section(struct parac_section* section);
void parac_update_section(const char* where, int to_device, ...);

#ifdef __cplusplus
}
#define PARAC_DECLARE_REGION(name) extern "C" const struct parac_region name PARAC_HIDDEN
#define PARAC_CAST(type, value) static_cast<type>(value)
#define PARAC_POINTER(type, pointer) reinterpret_cast<type>(pointer)
#define PARAC_NULL __null

/* For a private member that an inlined method uses. */
template <typename Member, typename Whole>
const Member& parac_member(const Whole& whole, int offset) {
  const void* member = &reinterpret_cast<const char&>(whole) + offset;
  return *static_cast<const Member*>(member);
}
#else
#define PARAC_DECLARE_REGION(name) extern const struct parac_region name PARAC_HIDDEN
#define PARAC_CAST(type, value) ((type)(value))
#define PARAC_POINTER(type, pointer) ((type)(pointer))
#define PARAC_NULL ((void*)0)
#endif

/* NOLINTEND(modernize-*) */

#endif
