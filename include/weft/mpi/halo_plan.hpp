// Works out which cells of a halo exchange go to which rank, and where they lie in a buffer.
#pragma once

#include <map>

#include "weft/mpi/decomposition.hpp"

namespace WEFT_NAMESPACE::detail {

// Cells, in the indices of a field with its ghosts.
using HaloBox = Array<Interval, 3>;

// A box that is sent from one rank stands at the same place in the other's list of those received.
struct HaloNeighbour {
  std::vector<HaloBox> sent;
  std::vector<HaloBox> received;
};

// What passes along one axis between this block and the one `step` blocks on. A halo that is wider than a
// block reaches past it, and past the ends of a periodic axis it may come round more than once.
struct HaloReach {
  Index step;
  Interval sent;      // to the block that is `step` behind
  Interval received;  // from the block that is `step` ahead
};

inline std::vector<HaloReach> reaches_along(const MpiAxis& axis, Index width) {
  const Interval own = axis.block(axis.own);
  const auto within = [&](Interval cells, Interval block, Index margin) {
    if (cells.size() == 0 || block.size() == 0) return Interval{};
    const Index begin = max(cells.begin, block.begin - margin);
    const Index end = max(begin, min(cells.end, block.end + margin));
    return Interval{begin - own.begin + width, end - own.begin + width};
  };
  std::vector<HaloReach> reaches{{0, within(own, own, 0), within(own, own, 0)}};
  // Each side lists steps in the order 0, 1, -1, 2, -2, and so on.
  for (Index distance = 1, found = 1; found > 0; ++distance) {
    found = 0;
    for (const Index step : {distance, -distance}) {
      reaches.push_back({step, within(own, axis.block(axis.own - step), width),
                         within(axis.block(axis.own + step), own, width)});
      found += reaches.back().sent.size() + reaches.back().received.size();
    }
  }
  return reaches;
}

inline std::map<int, HaloNeighbour> halo_neighbours(const std::vector<MpiAxis>& axes, const Index* widths,
                                                    bool corners) {
  std::vector<HaloReach> along[3];
  for (std::size_t d = 0; d < 3; ++d)
    along[d] =
        d < axes.size() ? reaches_along(axes[d], widths[d]) : std::vector<HaloReach>{{0, {0, 1}, {0, 1}}};
  std::map<int, HaloNeighbour> neighbours;
  const auto add = [&](const Array<HaloReach, 3>& reach, bool sends) {
    HaloBox box;
    Index place[3] = {};
    int moves = 0;
    for (std::size_t d = 0; d < 3; ++d) {
      box[d] = sends ? reach[d].sent : reach[d].received;
      if (box[d].size() == 0) return;
      moves += reach[d].step != 0 ? 1 : 0;
      if (d < axes.size()) place[d] = axes[d].own + (sends ? -reach[d].step : reach[d].step);
    }
    if (moves == 0 || (moves > 1 && !corners)) return;
    HaloNeighbour& neighbour = neighbours[rank_of_block(axes, place)];
    (sends ? neighbour.sent : neighbour.received).push_back(box);
  };
  for (const HaloReach& i : along[0]) {
    for (const HaloReach& j : along[1]) {
      for (const HaloReach& k : along[2]) {
        add({i, j, k}, true);
        add({i, j, k}, false);
      }
    }
  }
  return neighbours;
}

// Up to four nested loops over a field, whose elements follow each other in the buffer.
struct HaloChunk {
  Index first;       // the elements of this field in earlier chunks
  Index in_field;    // in elements
  Index in_buffer;   // in bytes
  Index message;     // the last is what the rank passes to itself
  Index in_message;  // in bytes
  Index extent[4];
  Index stride[4];

  WEFT_FUNCTION Index size() const { return extent[0] * extent[1] * extent[2] * extent[3]; }
};

struct HaloField {
  Shape shape;
  NpyType type;
  Index alignment;

  bool operator==(const HaloField& other) const {
    return type == other.type && alignment == other.alignment && shape.rank == other.shape.rank &&
           std::equal(shape.extent, shape.extent + shape.rank, other.shape.extent) &&
           std::equal(shape.stride, shape.stride + shape.rank, other.shape.stride);
  }
};

struct HaloMessage {
  int rank;
  Interval sent;  // bytes of the buffer
  Interval received;
};

// The buffer holds what is sent, then what is received, then what the rank passes to itself.
struct HaloPlan {
  std::vector<HaloField> fields;
  bool left;                                   // whether the first index runs fastest in a message
  std::vector<std::vector<HaloChunk>> packed;  // for each field
  std::vector<std::vector<HaloChunk>> unpacked;
  std::vector<HaloMessage> messages;
  Interval sent;
  Interval received;
  Index kept = 0;  // where that which the rank passes to itself begins
  Index bytes = 0;

  // No chunk has much more than `chunk_bytes`, so that a CPU's threads can share them out.
  HaloPlan(const std::map<int, HaloNeighbour>& neighbours, int own_rank, int dimensions,
           const std::vector<HaloField>& all, bool first_runs_fastest, Index chunk_bytes)
      : fields(all),
        left(first_runs_fastest),
        packed(all.size()),
        unpacked(all.size()),
        dimensions_(dimensions),
        chunk_bytes_(chunk_bytes) {
    for (const auto& [rank, neighbour] : neighbours) {
      if (rank != own_rank)
        messages.push_back({rank, add_message(messages.size(), neighbour.sent, packed), {}});
    }
    sent = {0, bytes};
    for (std::size_t m = 0; m < messages.size(); ++m)
      messages[m].received = add_message(m, neighbours.at(messages[m].rank).received, unpacked);
    received = {sent.end, bytes};
    if (neighbours.contains(own_rank)) {
      kept = bytes = add_message(messages.size(), neighbours.at(own_rank).sent, packed).begin;
      add_message(messages.size(), neighbours.at(own_rank).received, unpacked);
    }
    for (std::vector<HaloChunk>& chunks : packed) put_in_order(chunks);
    for (std::vector<HaloChunk>& chunks : unpacked) put_in_order(chunks);
  }

  bool is_kept(const HaloChunk& chunk) const { return chunk.message == std::ssize(messages); }

 private:
  // The end of one row and the start of the next share a cache line. In the field's own order, the chunks of
  // those two faces alternate, and the second finds it in cache.
  // Chunks that the rank passes to itself come first, to be copied while the others are on their way.
  void put_in_order(std::vector<HaloChunk>& chunks) const {
    std::sort(chunks.begin(), chunks.end(), [&](const HaloChunk& a, const HaloChunk& b) {
      return is_kept(a) != is_kept(b) ? is_kept(a) : a.in_field < b.in_field;
    });
    Index elements = 0;
    for (HaloChunk& chunk : chunks) chunk.first = std::exchange(elements, elements + chunk.size());
  }

  Interval add_message(std::size_t number, const std::vector<HaloBox>& boxes,
                       std::vector<std::vector<HaloChunk>>& chunks) {
    const Index begin = bytes = round_up(bytes, 256);
    for (std::size_t f = 0; f < fields.size(); ++f) {
      bytes = round_up(bytes, fields[f].alignment);
      std::size_t next = chunks[f].size();
      for (const HaloBox& box : boxes) add_box(fields[f], box, chunks[f]);
      for (; next < chunks[f].size(); ++next) {
        chunks[f][next].message = static_cast<Index>(number);
        chunks[f][next].in_message = chunks[f][next].in_buffer - begin;
      }
    }
    return {begin, bytes};
  }

  void add_box(const HaloField& field, const HaloBox& box, std::vector<HaloChunk>& chunks) {
    Shape part = field.shape;
    HaloChunk whole{0, 0, 0, 0, 0, {1, 1, 1, 1}, {}};
    for (int d = 0; d < dimensions_; ++d) {
      part.extent[d] = box[d].size();
      whole.in_field += box[d].begin * part.stride[d];
    }
    if (part.size() == 0) return;
    const CopyPlan loops(packed_as(part, dense_nesting(part.rank, left)), part);
    int depth = 0;
    for (Index step = 1; depth < loops.rank; step *= whole.extent[depth++]) {
      // The plan may have reordered its loops, and the buffer's order must stand.
      const CopyLoop& loop =
          *std::find_if(loops.loop, loops.loop + loops.rank, [&](const CopyLoop& l) { return l.to == step; });
      whole.extent[depth] = loop.extent;
      whole.stride[depth] = loop.from;
    }
    const auto outer = static_cast<int>(max(depth - 1, 0));
    // Short rows bring in a cache line each, and a chunk's lines should stay in the first cache.
    const Index most_bytes = whole.stride[0] != 1 || whole.extent[0] < 4 ? chunk_bytes_ / 16 : chunk_bytes_;
    const Index layers = max(most_bytes / (whole.size() / whole.extent[outer] * field.type.bytes), 1);
    for (Index layer = 0; layer < whole.extent[outer]; layer += min(layers, whole.extent[outer])) {
      HaloChunk chunk = whole;
      chunk.in_field += layer * whole.stride[outer];
      chunk.in_buffer = bytes;
      chunk.extent[outer] = min(layers, whole.extent[outer] - layer);
      chunks.push_back(chunk);
      bytes += chunk.size() * field.type.bytes;
    }
  }

  int dimensions_;
  Index chunk_bytes_;
};

}  // namespace WEFT_NAMESPACE::detail
