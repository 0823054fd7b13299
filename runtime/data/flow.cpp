#include "runtime/data/flow.h"

#include <algorithm>
#include <condition_variable>

#include "runtime/core/failure.h"
#include "runtime/data/host_memory.h"
#include "runtime/data/residents.h"

namespace parac {
namespace {

// A flow is empty whenever its thread runs code that paracc has not seen, and so when it ends.
thread_local Copies* own_flow = nullptr;

struct Flows {
  std::list<Copies> all;
  std::condition_variable shrank;
};

Flows& flows() {
  static auto* const only = new Flows;
  return *only;
}

void drop(const ByteSet& bytes) {
  own_flow->drop(bytes);
  if (own_flow->is_empty()) {
    flows().all.remove_if([](const Copies& flow) { return &flow == own_flow; });
    own_flow = nullptr;
  }
  flows().shrank.notify_all();
}

// A copy spans the gaps between the elements of a region, which another thread's may be writing.
void wait_for_other_threads(const std::vector<Use>& uses, std::unique_lock<std::mutex>& lock) {
  const auto is_clear = [&] {
    return std::ranges::all_of(flows().all, [&](const Copies& flow) {
      return &flow == own_flow || std::ranges::none_of(uses, [&](const Use& use) {
        return intersects(flow.valid(), use.written) || intersects(flow.newer(), use.touched);
      });
    });
  };
  if (is_clear()) return;
  flush_flow();
  flows().shrank.wait(lock, is_clear);
}

void settle_presumptions(const Use& use) {
  if (own_flow == nullptr) return;
  const Bytes presumed_written = use.is_presumed ? use.written : Bytes();
  flow_to_host({}, own_flow->presumptions().unfit_for(use.origin, use.touched, presumed_written));
}

void upload_sure(const Use& use) {
  if (use.is_presumed) return own_flow->presumptions().confirm({}, use.overwritten);
  own_flow->upload(ByteSet(use.touched) - use.overwritten - own_flow->valid());
  own_flow->presumptions().confirm(use.touched, use.written);
}

// Resident bytes among them may be another array's, whose copy on the host must stay as it is.
void upload_with_originals(const ByteSet& bytes, uintptr_t origin) {
  for (const Bytes part : bytes - own_flow->valid()) {
    char* original = own_flow->presumptions().add_with_original(origin, part);
    if (Residents* residents = visible_residents()) residents->copies.peek(part, original);
    own_flow->upload(part, original);
  }
}

void upload_presumed_written(const Use& use) {
  if (!use.is_presumed) return;
  Presumptions& presumptions = own_flow->presumptions();
  const ByteSet written = ByteSet(use.written) - use.overwritten;
  presumptions.note_write(use.origin, use.written);
  for (const Bytes part :
       common(written, own_flow->valid()) - own_flow->newer() - presumptions.with_originals())
    presumptions.add_with_original(use.origin, part);
  upload_with_originals(written, use.origin);
}

void upload_presumed_read(const Use& use) {
  const ByteSet read = ByteSet(use.touched) - use.overwritten;
  // Its original tells whether a new local array has taken its place.
  if (use.is_presumed && may_be_local(use.origin)) return upload_with_originals(read, use.origin);
  if (const Residents* residents = visible_residents())
    upload_with_originals(common(read, residents->copies.valid()), use.origin);
  own_flow->presumptions().add_read(use.origin, read - own_flow->valid());
  own_flow->upload(read - own_flow->valid());
}

}  // namespace

bool flow_holds_data() { return own_flow != nullptr; }

void flow_to_host(const ByteSet& read, const ByteSet& written) {
  if (own_flow == nullptr) return;
  own_flow->download(read + written);
  drop(written);
}

void flush_flow() { flow_to_host({}, ByteSet(all_memory)); }

void forget_in_flow(Bytes bytes) {
  if (own_flow != nullptr) drop(ByteSet(bytes));
}

void end_in_flow(Bytes bytes) {
  forget_in_flow(bytes);
  // A longer array may take its place.
  if (own_flow != nullptr) flow_to_host({}, own_flow->presumptions().of_arrays_in(bytes));
}

Operands::Operands(std::vector<Use> uses, std::unique_lock<std::mutex>& lock)
    : uses_(std::move(uses)), is_resident_(uses_.size()), addresses_(uses_.size()) {
  Link& link = the_link();
  wait_for_other_threads(uses_, lock);
  for (const Use& use : uses_) settle_presumptions(use);
  if (own_flow == nullptr) own_flow = &flows().all.emplace_back();
  Residents* residents = visible_residents();
  for (size_t position = 0; position < uses_.size(); ++position) {
    const Use& use = uses_[position];
    if (is_empty(use.touched)) continue;
    is_resident_[position] = residents != nullptr && !use.is_scalar &&
                             contains(residents->copies.valid(), use.touched) &&
                             residents->copies.reserve(link, use.touched, use.room);
    if (is_resident_[position]) continue;
    if (use.is_presumed && !can_be_read(ByteSet(use.touched) - own_flow->valid()))
      fail(PARAC_INVALID_ARGUMENT, "%s ends before the last element that data might select",
           use.name);
    if (residents != nullptr && !use.is_presumed) residents->copies.download(ByteSet(use.touched));
    own_flow->reserve(link, use.touched, use.room);
  }
  // Only now, since a later reservation may move an earlier one.
  upload_missing();
  for (size_t position = 0; position < uses_.size(); ++position) {
    const Use& use = uses_[position];
    if (!is_empty(use.touched)) {
      Copies& copies = is_resident_[position] ? residents->copies : *own_flow;
      addresses_[position] = copies.address_of(use.touched, use.room.lower());
    } else if (!is_empty(use.room)) {
      addresses_[position] = link.allocate(length(use.room));
      spare_.emplace_back(addresses_[position], [&link](void* memory) { link.release(memory); });
      link.device().allow_reads(addresses_[position], length(use.room));
    }
  }
}

// Uses may overlap. The first to upload a byte says what is known of it.
void Operands::upload_missing() const {
  const auto each_use = [&](const auto& action) {
    for (size_t position = 0; position < uses_.size(); ++position) {
      if (!is_resident_[position] && !is_empty(uses_[position].touched)) action(uses_[position]);
    }
  };
  each_use(upload_sure);
  each_use(upload_presumed_written);
  each_use(upload_presumed_read);
}

Operands::~Operands() {
  if (own_flow != nullptr) drop({});
}

void Operands::finish() {
  Residents* residents = visible_residents();
  ByteSet leaving;
  ByteSet shared;
  for (size_t position = 0; position < uses_.size(); ++position) {
    const Use& use = uses_[position];
    if (is_empty(use.touched)) continue;
    if (is_resident_[position]) {
      residents->note_use(use.touched, use.written);
      continue;
    }
    own_flow->note_use(use.touched, use.written);
    // No byte may stay in both tables.
    const bool straddles =
        residents != nullptr && intersects(residents->copies.valid(), use.touched);
    if (straddles || use.is_scalar) leaving += use.touched;
    if (straddles) add_intersection(shared, residents->copies.valid(), use.written);
  }
  own_flow->download(leaving);
  shared -= own_flow->presumptions().with_originals();
  drop(leaving);
  if (!shared.empty()) residents->update_device(shared);
}

}  // namespace parac
