#include "runtime/data/region_call.h"

#include <algorithm>
#include <cstring>

#include "runtime/core/failure.h"
#include "runtime/core/types.h"
#include "runtime/data/host_memory.h"
#include "runtime/data/residents.h"

namespace parac {
namespace {

template <typename T>
T load(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

parac_value value_at(const char* address, parac_type type) {
  switch (type) {
    case PARAC_BOOL:
    case PARAC_UCHAR: return {.integer = load<uint8_t>(address)};
    case PARAC_CHAR: return {.integer = load<int8_t>(address)};
    case PARAC_SHORT: return {.integer = load<int16_t>(address)};
    case PARAC_USHORT: return {.integer = load<uint16_t>(address)};
    case PARAC_INT: return {.integer = load<int32_t>(address)};
    case PARAC_UINT: return {.integer = load<uint32_t>(address)};
    case PARAC_FLOAT: return {.real = load<float>(address)};
    case PARAC_DOUBLE: return {.real = load<double>(address)};
    default: return {.integer = load<int64_t>(address)};
  }
}

int64_t floor_divide(int64_t count, int64_t divisor) {
  return (count / divisor) - (count % divisor < 0 ? 1 : 0);
}

}  // namespace

RegionCall::RegionCall(const parac_region& region, va_list arguments)
    : region_(region),
      pointers_(region.arguments.count),
      values_(region.value_count),
      footprints_(region.arguments.count, {.is_open = true}) {
  for (size_t position = 0; position < size(); ++position) {
    const RegionArgument& given = argument(position);
    if (given.passing != Passing::Value) {
      pointers_[position] = va_arg(arguments, char*);
    } else if (!is_integer(given.type)) {
      values_[given.value].real = va_arg(arguments, double);
    } else if (given.type == PARAC_UINT) {
      values_[given.value].integer = va_arg(arguments, unsigned);
    } else {
      values_[given.value].integer =
          given.type < PARAC_LONG ? va_arg(arguments, int) : va_arg(arguments, int64_t);
    }
  }
}

void RegionCall::survey() {
  for (size_t position = 0; position < size(); ++position) {
    const RegionArgument& given = argument(position);
    if (given.passing == Passing::Array) values_[given.value].data = pointers_[position];
    if (given.passing != Passing::Address || pointers_[position] == nullptr) continue;
    const ByteSet scalar(touched(position));
    if (given.is_presumed && !can_be_read(scalar))
      fail(PARAC_INVALID_ARGUMENT, "%s does not exist", given.name);
    flow_to_host(scalar, {});
    Residents* residents = region_.kernel != nullptr ? visible_residents() : nullptr;
    if (residents != nullptr) residents->copies.download(scalar);
    values_[given.value] = value_at(pointers_[position], given.type);
  }
  std::vector<Footprint> found(size());
  check(region_.survey(nullptr, values_.data(), found.data()));
  footprints_ = std::move(found);
}

void RegionCall::close_open_arrays() {
  Residents* residents = visible_residents();
  std::vector<Footprint> inspected;
  for (size_t position = 0; position < size(); ++position) {
    Footprint& footprint = footprints_[position];
    if (!footprint.is_open) continue;
    const uintptr_t address = address_of(position);
    const Bytes resident = residents != nullptr ? residents->around(address) : Bytes();
    const auto element = static_cast<int64_t>(bytes_of(argument(position).type));
    if (!is_empty(resident)) {
      footprint.touched = {-static_cast<int64_t>(address - resident.lower()) / element,
                           static_cast<int64_t>(resident.upper() - address) / element};
    } else if (region_.inspect != nullptr) {
      if (inspected.empty()) {
        flow_to_host(ByteSet(all_memory), {});
        if (residents != nullptr)
          residents->copies.download(all_of(&RegionArgument::is_inspected, &RegionCall::touched));
        inspected.resize(size());
        check(region_.inspect(nullptr, values_.data(), inspected.data()));
      }
      footprint.touched = inspected[position].touched;
    } else {
      fail(PARAC_INVALID_ARGUMENT, "the length of %s is unknown, and no data region has it",
           argument(position).name);
    }
    footprint.written = footprint.touched;
    footprint.is_open = false;
  }
}

Bytes RegionCall::bytes_of_elements(size_t position, Elements elements) const {
  if (elements.begin >= elements.end) return {};
  const uintptr_t first = address_of(position);
  const size_t element = bytes_of(argument(position).type);
  return {first + (elements.begin * element), first + (elements.end * element)};
}

Bytes RegionCall::touched(size_t position) const {
  if (argument(position).passing == Passing::Array)
    return bytes_of_elements(position, footprints_[position].touched);
  return bytes_of_elements(position, {0, pointers_[position] != nullptr ? 1 : 0});
}

Bytes RegionCall::written(size_t position) const {
  if (!argument(position).is_written) return {};
  return argument(position).passing == Passing::Array
             ? bytes_of_elements(position, footprints_[position].written)
             : touched(position);
}

void RegionCall::refuse_overlaps() const {
  for (size_t position = 0; position < size(); ++position) {
    const RegionArgument& one = argument(position);
    const uintptr_t address = address_of(position);
    const Elements elements = footprints_[position].touched;
    if (elements.begin < elements.end &&
        (address == 0 || address % bytes_of(one.type) != 0 || is_empty(touched(position)))) {
      fail(PARAC_INVALID_ARGUMENT, "%s is null or misaligned", one.name);
    }
    for (size_t other = 0; other < size(); ++other) {
      if (argument(other).object != one.object && intersects(written(position), touched(other)))
        fail(PARAC_INVALID_ARGUMENT, "%s is written, and overlaps %s", one.name,
             argument(other).name);
    }
  }
}

bool RegionCall::changes_own_scalars() const {
  for (size_t scalar = 0; scalar < size(); ++scalar) {
    if (argument(scalar).passing != Passing::Address) continue;
    for (size_t other = 0; other < size(); ++other) {
      if (argument(other).object != argument(scalar).object &&
          intersects(written(other), touched(scalar)))
        return true;
    }
  }
  return false;
}

ByteSet RegionCall::all_of(bool RegionArgument::* is_chosen,
                           Bytes (RegionCall::*part)(size_t) const) const {
  ByteSet all;
  for (size_t position = 0; position < size(); ++position) {
    const RegionArgument& given = argument(position);
    if (is_chosen != nullptr && !(given.*is_chosen)) continue;
    // A resident section need not hold the address of its array, so an open one may be anywhere.
    const bool is_open = given.passing == Passing::Array && footprints_[position].is_open;
    all += is_open ? all_memory : (this->*part)(position);
  }
  return all;
}

uintptr_t RegionCall::origin_of(size_t position) const {
  uintptr_t origin = address_of(position);
  for (size_t other = 0; other < size(); ++other) {
    if (argument(other).object == argument(position).object && pointers_[other] != nullptr)
      origin = std::min(origin, address_of(other));
  }
  return origin;
}

int64_t RegionCall::first_row(size_t position) const {
  const Footprint& footprint = footprints_[position];
  if (argument(position).first_row < 0 || is_empty(touched(position))) return 0;
  return floor_divide(footprint.touched.begin, std::max<int64_t>(footprint.row, 1));
}

std::vector<parac_value> RegionCall::kernel_values() const {
  std::vector<parac_value> values = values_;
  for (size_t position = 0; position < size(); ++position) {
    const RegionArgument& given = argument(position);
    const Footprint& footprint = footprints_[position];
    if (given.first_row >= 0) values[given.first_row].integer = first_row(position);
    if (given.rows < 0 || is_empty(touched(position))) continue;
    values[given.rows].integer =
        floor_divide(footprint.touched.end - 1, std::max<int64_t>(footprint.row, 1)) + 1 -
        first_row(position);
  }
  return values;
}

Use RegionCall::use_of(size_t position, size_t matrix_bytes) const {
  const RegionArgument& given = argument(position);
  const uintptr_t start = address_of(position) +
                          (first_row(position) * footprints_[position].row * bytes_of(given.type));
  Use use{.touched = touched(position),
          .written = written(position),
          .overwritten = bytes_of_elements(position, footprints_[position].overwritten),
          .room = {start, start + matrix_bytes},
          .is_scalar = given.passing == Passing::Result,
          .is_presumed = given.is_presumed,
          .name = given.name,
          .origin = origin_of(position)};
  if (use.is_scalar) use.overwritten = use.written;
  if (!contains(use.room, use.touched))
    fail(PARAC_INVALID_ARGUMENT, "a subscript of %s is out of bounds", given.name);
  return use;
}

void RegionCall::store_finals() const {
  for (size_t position = 0; position < size(); ++position) {
    if (argument(position).passing != Passing::Final || pointers_[position] == nullptr) continue;
    const ByteSet counter(touched(position));
    flow_to_host({}, counter);
    // The low bytes come first on every machine that CUDA runs on.
    std::memcpy(pointers_[position], &footprints_[position].final_value,
                bytes_of(argument(position).type));
    if (Residents* residents = visible_residents())
      residents->update_device(counter & residents->copies.valid());
  }
}

}  // namespace parac
