// What the host code of a C or C++ file with directives calls.
#include "parac/regions.h"

#include <algorithm>

#include "runtime/core/call.h"
#include "runtime/core/failure.h"
#include "runtime/data/lost.h"
#include "runtime/data/region_call.h"
#include "runtime/data/residents.h"

namespace parac {
namespace {

thread_local bool is_held = false;

template <typename Action>
void or_stop(const char* where, const Action& action) {
  stop_unless_ok(where, as_status([&] {
                   auto lock = lock_data();
                   trace_place = where;
                   action(lock);
                 }));
}

// A failure before `has_started` has changed nothing.
void run_on_device(const parac_region& region, RegionCall& given,
                   std::unique_lock<std::mutex>& lock, bool& has_started) {
  given.survey();
  given.close_open_arrays();
  given.refuse_overlaps();
  Call call(*region.kernel);
  std::ranges::copy(given.kernel_values(), call.values.begin());
  measure_matrices(call);
  std::vector<Use> uses;
  std::vector<int> matrices;
  for (size_t position = 0; position < given.size(); ++position) {
    const RegionArgument& argument = given.argument(position);
    if (argument.passing != Passing::Array && argument.passing != Passing::Result) continue;
    uses.push_back(given.use_of(position, call.bytes[argument.value]));
    matrices.push_back(argument.value);
  }
  if (region.kernel->device == nullptr) {
    for (size_t use = 0; use < matrices.size(); ++use)
      call.values[matrices[use]].data = pointer_to(uses[use].room.lower());
    has_started = true;
    lock.unlock();
    run_on_host_memory(call);
    lock.lock();
    return given.store_finals();
  }
  Operands operands(std::move(uses), lock);
  for (size_t use = 0; use < matrices.size(); ++use)
    call.values[matrices[use]].data = operands.address(use);
  run_on_work_stream(call, has_started);
  operands.finish();
  given.store_finals();
}

void run_region(const parac_region& region, va_list arguments, std::unique_lock<std::mutex>& lock,
                bool& has_started) {
  RegionCall given(region, arguments);
  const parac_status status = as_status([&] { run_on_device(region, given, lock, has_started); });
  if (has_started) return check(status);
  go_on_without_device(region.where, status, "the host runs this region");
  flush_flow();
  enter_host(given.all_touched(), given.all_written());
}

template <typename Action>
void on_object(size_t bytes, va_list arguments, const Action& action) {
  if (!flow_holds_data() || bytes == 0) return;
  const Bytes object = bytes_at(va_arg(arguments, const char*), bytes);
  or_stop("the host uses an object", [&](auto& /*lock*/) { action(object); });
}

}  // namespace
}  // namespace parac

int parac_run_region(const parac_region* region, ...) {
  va_list arguments;
  va_start(arguments, region);
  bool has_started = false;
  parac::or_stop(region->where,
                 [&](auto& lock) { parac::run_region(*region, arguments, lock, has_started); });
  va_end(arguments);
  return has_started ? 1 : 0;
}

int parac_enter_host() {
  parac::is_held = false;
  parac::or_stop("a region that stays on the host", [](auto& /*lock*/) {
    parac::flush_flow();
    parac::enter_host(parac::ByteSet(parac::all_memory), parac::ByteSet(parac::all_memory));
  });
  return 0;
}

void parac_leave_host(int* /*unused*/) {
  parac::or_stop("the end of a region on the host", [](auto& /*lock*/) { parac::leave_host(); });
}

void parac_host_access(const parac_region* statement, ...) {
  if (!parac::flow_holds_data()) return;
  va_list arguments;
  va_start(arguments, statement);
  parac::or_stop(statement->where, [&](auto& /*lock*/) {
    parac::RegionCall given(*statement, arguments);
    // If the survey fails, every array is open.
    const parac_status status = parac::as_status([&] { given.survey(); });
    if (status == PARAC_DEVICE_ERROR) parac::check(status);
    if (given.changes_own_scalars()) return parac::flush_flow();
    parac::flow_to_host(given.all_touched(), given.all_written());
  });
  va_end(arguments);
}

void parac_flush() {
  parac::is_held = false;
  if (parac::flow_holds_data())
    parac::or_stop("the host goes on", [](auto& /*lock*/) { parac::flush_flow(); });
}

void parac_host_reads(size_t bytes, ...) {
  va_list arguments;
  va_start(arguments, bytes);
  parac::on_object(bytes, arguments,
                   [](parac::Bytes object) { parac::flow_to_host(parac::ByteSet(object), {}); });
  va_end(arguments);
}

void parac_host_writes(size_t bytes, ...) {
  va_list arguments;
  va_start(arguments, bytes);
  parac::on_object(bytes, arguments,
                   [](parac::Bytes object) { parac::flow_to_host({}, parac::ByteSet(object)); });
  va_end(arguments);
}

void parac_forget(size_t bytes, ...) {
  va_list arguments;
  va_start(arguments, bytes);
  parac::on_object(bytes, arguments, parac::end_in_flow);
  va_end(arguments);
}

void parac_host_range(int is_overwritten, ...) {
  va_list arguments;
  va_start(arguments, is_overwritten);
  const char* begin = va_arg(arguments, const char*);
  const auto bytes = static_cast<size_t>(va_arg(arguments, const char*) - begin);
  va_end(arguments);
  if (is_overwritten == 0) return parac_host_reads(bytes, begin);
  if (!parac::flow_holds_data() || bytes == 0) return;
  parac::or_stop("the host overwrites a range",
                 [&](auto& /*lock*/) { parac::forget_in_flow(parac::bytes_at(begin, bytes)); });
}

void parac_hold() { parac::is_held = true; }

int parac_is_held() { return parac::is_held ? 1 : 0; }

void parac_flush_unless(int is_held) { is_held != 0 ? parac_hold() : parac_flush(); }

void parac_leave_function(const int* is_held) { parac_flush_unless(*is_held); }
