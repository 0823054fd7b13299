#include "runtime/data/copies.h"

#include <algorithm>

#include "runtime/data/trace.h"

namespace parac {
namespace {

// A copy is as well aligned as the host's memory, up to the widest access.
Bytes aligned(Bytes room) { return {room.lower() / 16 * 16, room.upper()}; }

}  // namespace

Copies::Piece::Piece(Link& link, Bytes span, Bytes room)
    : link(link),
      span(span),
      room(aligned(room)),
      used(link.device()),
      written(link.device()),
      memory(static_cast<char*>(link.allocate(length(this->room)))) {}

void Copies::Piece::note_use(bool writes) {
  used.record(link.device().work_stream());
  if (writes) written.record(link.device().work_stream());
}

Copies::Piece& Copies::piece_of(Bytes span) {
  return *std::ranges::find_if(pieces_,
                               [&](const Piece& piece) { return contains(piece.span, span); });
}

bool Copies::reserve(Link& link, Bytes span, Bytes room, bool is_blank) {
  const Bytes wanted = span;
  room = hull(room, span);
  std::vector<std::list<Piece>::iterator> parts;
  for (auto piece = pieces_.begin(); piece != pieces_.end(); ++piece) {
    if (!intersects(piece->span, wanted)) continue;
    if (contains(piece->span, wanted) && contains(piece->room, room)) return true;
    if (piece->is_lent) return false;
    span = hull(span, piece->span);
    room = hull(room, piece->room);
    parts.push_back(piece);
  }
  std::list<Piece> fresh;
  Piece& whole = fresh.emplace_back(link, span, room);
  parac_device& device = link.device();
  if (!is_blank) device.allow_reads(whole.memory, length(whole.room));
  for (const auto& part : parts) {
    for (const Bytes bytes : valid_ & part->span) {
      device.start_copy(whole.address_of(bytes.lower()), part->address_of(bytes.lower()),
                        length(bytes), Direction::Within, device.work_stream());
    }
  }
  if (!parts.empty()) whole.note_use(true);
  for (const auto& part : parts) pieces_.erase(part);
  pieces_.splice(pieces_.end(), fresh);
  return true;
}

char* Copies::address_of(Bytes span, uintptr_t host) { return piece_of(span).address_of(host); }

std::vector<Bytes> Copies::stretches_in(Bytes range) const {
  std::vector<Bytes> stretches;
  const ByteSet present = valid_ & range;
  for (const Piece& piece : pieces_) {
    for (const Bytes part : present& piece.span) stretches.push_back(part);
  }
  std::ranges::sort(stretches, {}, &Bytes::lower);
  return stretches;
}

char* Copies::lend(uintptr_t host) {
  Piece& piece = piece_of({host, host + 1});
  piece.is_lent = true;
  return piece.address_of(host);
}

void Copies::upload(Bytes bytes, const char* values) {
  Piece& piece = piece_of(bytes);
  if (piece.is_lent) piece.note_use(true);
  trace_copy("to the device", length(bytes));
  piece.link.upload(piece.address_of(bytes.lower()), values, length(bytes), piece.used);
  valid_ += bytes;
  newer_ -= bytes;
}

void Copies::upload(const ByteSet& bytes) {
  for (const Piece& piece : pieces_) {
    for (const Bytes part : bytes& piece.span) upload(part, pointer_to(part.lower()));
  }
}

void Copies::fetch(const ByteSet& bytes, const Receiver& receive) {
  for (Piece& piece : pieces_) {
    for (const Bytes part : bytes& piece.span&(piece.is_lent ? valid_ : newer_)) {
      if (piece.is_lent) piece.note_use(true);
      trace_copy("to the host", length(part));
      const auto pass_on = [&](size_t offset, std::span<const char> values) {
        receive(bytes_at(pointer_to(part.lower() + offset), values.size()), values.data());
      };
      piece.link.download(pass_on, piece.address_of(part.lower()), length(part), piece.written);
    }
  }
}

void Copies::peek(Bytes bytes, char* values) {
  fetch(ByteSet(bytes), [&](Bytes part, const char* own) {
    std::copy_n(own, length(part), values + (part.lower() - bytes.lower()));
  });
}

void Copies::download(const ByteSet& bytes) {
  fetch(bytes, [&](Bytes part, const char* values) {
    presumptions_.store(part, values);
    newer_ -= part;
  });
}

void Copies::note_use(Bytes span, Bytes written) {
  piece_of(span).note_use(!parac::is_empty(written));
  valid_ += written;
  newer_ += written;
}

void Copies::drop(const ByteSet& bytes) {
  valid_ -= bytes;
  newer_ -= bytes;
  presumptions_.remove(bytes);
  pieces_.remove_if([&](const Piece& piece) { return !intersects(valid_, piece.span); });
}

}  // namespace parac
