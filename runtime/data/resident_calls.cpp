#include "runtime/data/resident_calls.h"

#include <algorithm>

#include "runtime/data/flow.h"
#include "runtime/data/residents.h"
#include "runtime/data/trace.h"

namespace parac {

bool run_on_residents(Call& call) {
  auto lock = lock_data();
  const Residents* residents = visible_residents();
  if (residents == nullptr || residents->copies.is_empty()) return false;
  std::vector<Use> uses(call.count);
  for (size_t position = 0; position < call.count; ++position) {
    if (call.bytes[position] == 0) continue;
    const Bytes bytes = bytes_at(call.views[position].lowest(), call.bytes[position]);
    uses[position] = {bytes, call.is_written(position) ? bytes : Bytes(), {}, bytes};
  }
  const auto is_resident = [&](const Use& use) {
    return intersects(residents->copies.valid(), use.touched);
  };
  if (std::ranges::none_of(uses, is_resident)) return false;

  trace_place = call.kernel.name;
  try {
    Operands operands(std::move(uses), lock);
    for (size_t position = 0; position < call.count; ++position) {
      if (!call.is_matrix(position)) continue;
      call.values[position].data =
          static_cast<char*>(operands.address(position)) + call.views[position].bytes_before();
    }
    bool has_started = false;
    run_on_work_stream(call, has_started);
    operands.finish();
    flush_flow();
  } catch (...) {
    forget_in_flow(all_memory);
    throw;
  }
  return true;
}

}  // namespace parac
