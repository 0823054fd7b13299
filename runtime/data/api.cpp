// The C API of data regions, and the directives that stand for it.
#include <array>
#include <cstdarg>
#include <cstdio>

#include "parac/regions.h"
#include "runtime/core/failure.h"
#include "runtime/data/flow.h"
#include "runtime/data/lost.h"
#include "runtime/data/residents.h"
#include "runtime/data/trace.h"

namespace parac {
namespace {

// The place of a region that would not see resident data, or empty. Its library may be unloaded.
std::array<char, 256> blind_region;

template <typename Action>
parac_status on_range(const char* where, const void* host, size_t bytes, const Action& action) {
  if (bytes == 0) return PARAC_OK;
  const Bytes range = bytes_at(host, bytes);
  if (host == nullptr || bytes > PTRDIFF_MAX || is_empty(range))
    return parac_fail(PARAC_INVALID_ARGUMENT, "the range is null, or its length is negative");
  if (is_host_the_device()) return PARAC_OK;
  return as_status([&] {
    const auto lock = lock_data();
    trace_place = where;
    action(range);
  });
}

parac_status enter(const char* where, const void* host, size_t bytes, int use) {
  if (use < PARAC_DATA_SCRATCH || use > PARAC_DATA_INOUT)
    return parac_fail(PARAC_INVALID_ARGUMENT, "the use is none of parac_data_use");
  return on_range(where, host, bytes, [&](Bytes range) {
    if (blind_region[0] != '\0') {
      fail(PARAC_INVALID_ARGUMENT, "nothing can be resident, for the sake of the directive at %s",
           blind_region.data());
    }
    flow_to_host({}, ByteSet(range));
    all_residents().enter(range, static_cast<parac_data_use>(use));
  });
}

parac_status exit(const char* where, const void* host, size_t bytes) {
  return on_range(where, host, bytes, [](Bytes range) { all_residents().exit(range); });
}

parac_status update(const char* where, const void* host, size_t bytes, bool to_device) {
  return on_range(where, host, bytes, [&](Bytes range) {
    Residents* residents = visible_residents();
    if (residents == nullptr) return;
    if (to_device) return residents->update_device(residents->copies.valid() & range);
    residents->copies.download(ByteSet(range));
  });
}

// A null pointer stands for an array that is absent, as a bias may be.
parac_section section_of(va_list arguments) {
  char* begin = va_arg(arguments, char*);
  char* end = va_arg(arguments, char*);
  return {begin, begin != nullptr && begin < end ? static_cast<size_t>(end - begin) : 0};
}

}  // namespace
}  // namespace parac

parac_status parac_data_enter(const void* host, size_t bytes, parac_data_use use) {
  return parac::enter("parac_data_enter", host, bytes, use);
}

parac_status parac_data_exit(const void* host, size_t bytes) {
  return parac::exit("parac_data_exit", host, bytes);
}

parac_status parac_data_update_host(void* host, size_t bytes) {
  return parac::update("parac_data_update_host", host, bytes, false);
}

parac_status parac_data_update_device(const void* host, size_t bytes) {
  return parac::update("parac_data_update_device", host, bytes, true);
}

void* parac_data_device_pointer(const void* host) {
  void* found = parac::is_host_the_device() ? const_cast<void*>(host) : nullptr;
  parac::on_range("parac_data_device_pointer", host, 1, [&](parac::Bytes byte) {
    parac::Residents* residents = parac::visible_residents();
    if (residents == nullptr || !contains(residents->copies.valid(), byte))
      parac::fail(PARAC_INVALID_ARGUMENT, "%p is not resident", host);
    found = residents->copies.lend(byte.lower());
  });
  return found;
}

void* parac_data_stream() {
  parac_device* device = parac::offered_device();
  return device != nullptr ? device->work_stream() : nullptr;
}

void parac_forgo_data_regions(const char* where) {
  const auto lock = parac::lock_data();
  std::snprintf(parac::blind_region.data(), parac::blind_region.size(), "%s", where);
  if (parac::all_residents().copies.is_empty()) return;
  parac::stop_unless_ok(where, parac_fail(PARAC_INVALID_ARGUMENT,
                                          "this stays on the host and would miss what is "
                                          "resident; load its library outside any data region"));
}

// What cannot be resident is copied by each region instead, which gives the same results.
parac_section parac_enter_section(const char* where, int use, ...) {
  va_list arguments;
  va_start(arguments, use);
  const parac_section section = parac::section_of(arguments);
  va_end(arguments);
  const parac_status status = parac::enter(where, section.begin, section.bytes, use);
  if (status == PARAC_OK) return section;
  parac::go_on_without_device(where, status, "this data stays on the host");
  return {};
}

void parac_exit_section(parac_section* section) {
  constexpr const char* where = "the end of a data region";
  parac::stop_unless_ok(where, parac::exit(where, section->begin, section->bytes));
}

void parac_update_section(const char* where, int to_device, ...) {
  va_list arguments;
  va_start(arguments, to_device);
  const parac_section section = parac::section_of(arguments);
  va_end(arguments);
  parac::stop_unless_ok(where, parac::update(where, section.begin, section.bytes, to_device != 0));
}
