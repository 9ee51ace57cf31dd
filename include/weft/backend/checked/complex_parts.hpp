// Narrows a touch of a complex number to the part that real() or imag() then picks.
#pragma once

#include "weft/backend/checked/pieces.hpp"
#include "weft/backend/checked/touches.hpp"

namespace WEFT_NAMESPACE::detail {

// Both parts are watched for a change at once, but count as read only when no such call has followed.
template <class Watcher>
class ComplexParts {
 public:
  ComplexParts(Watcher& running, Touches& touches) : watcher_(running), touches_(touches) {}

  void touch(const Piece& element) {
    note_reads();
    element_ = element;
    for (std::size_t at = 0; at < element.kind->bytes; at += element.kind->piece_bytes) {
      const Piece piece = piece_at(element.place + at);
      unread_.emplace_back(piece, watcher_.open(piece));
    }
  }

  // The code asks for a part of some complex number, which may not be the last one that it touched.
  void pick(const unsigned char* part) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(part) - reinterpret_cast<std::uintptr_t>(element_.place);
    if (element_.place == nullptr || offset >= element_.kind->bytes) return;
    const unsigned char* const end = part + element_.kind->bytes / 2;
    if (unread_.empty()) {  // it has picked the other part before
      for (const auto* place = part; place < end; place += element_.kind->piece_bytes) {
        const Piece piece = piece_at(place);
        if (!touches_.has(piece.shadow())) watcher_.note_read(piece, watcher_.open(piece));
      }
    }
    for (const auto& [piece, is_first] : unread_) {
      if (piece.place >= part && piece.place < end) {
        watcher_.note_read(piece, is_first);
      } else if (Touch* const other = touches_.find(piece.shadow()); other != nullptr && is_first) {
        Touches::cancel(*other);
      }
    }
    unread_.clear();
  }

  [[gnu::noinline]] void note_reads() {
    for (const auto& [piece, is_first] : unread_) watcher_.note_read(piece, is_first);
    unread_.clear();
  }

  [[gnu::always_inline]] void forget() {
    if (std::exchange(element_.place, nullptr) != nullptr) note_reads();
  }

 private:
  Piece piece_at(const unsigned char* place) const {
    return {place, element_.kind, element_.block, element_.site};
  }

  Watcher& watcher_;
  Touches& touches_;
  Piece element_{};                             // the last one that the running code touched
  std::vector<std::pair<Piece, bool>> unread_;  // its pieces, and whether this is the first touch of each
};

}  // namespace WEFT_NAMESPACE::detail
