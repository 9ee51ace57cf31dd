// Seeded random copies between strided views, shared by a CUDA file and a host-only one.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"

// A CUDA file and a host-only file each need their own copy.
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

using weft::Index;

// A rank-4 array at some offset, with its dimensions nested in a random order, and with or without gaps.
struct Scattered {
  weft::LayoutStride layout;
  std::size_t offset;
  std::size_t end = 1;

  Scattered(const std::size_t (&extent)[4], std::mt19937& random) : offset(random() % 3) {
    const bool gaps = random() % 2 == 0;
    int order[] = {0, 1, 2, 3};
    std::shuffle(order, order + 4, random);
    for (const int r : order) {
      if (gaps) end += random() % 3;
      layout.dimension[r] = extent[r];
      layout.stride[r] = end;
      end *= extent[r];
    }
    end += offset;
  }

  std::size_t place(std::size_t element) const {
    std::size_t at = offset;
    for (int r = 0; r < 4; element /= layout.dimension[r++])
      at += element % layout.dimension[r] * layout.stride[r];
    return at;
  }

  template <class Memory>
  weft::View<int****, weft::LayoutStride, Memory> in(const weft::View<int*, Memory>& memory) const {
    return {memory.data() + offset, layout};
  }
};

template <class To, class From>
void check_random_copies() {
  std::mt19937 random(1);
  for (int trial = 0; trial < 120; ++trial) {
    const std::size_t extent[] = {1 + random() % 4, 1 + random() % (trial % 10 == 0 ? 90 : 5),
                                  1 + random() % 3, 1 + random() % (trial % 10 == 0 ? 90 : 2)};
    const Scattered target(extent, random);
    const Scattered source(extent, random);
    std::vector<int> values(std::max(source.end, target.end));
    std::iota(values.begin(), values.end(), 1);
    const auto from = test::view_of<int, From>(values);
    auto to = test::view_of<int, To>(std::vector<int>(values.size(), -1));
    if constexpr (std::is_same_v<To, From>) {
      if (trial % 3 == 0) to = from;
    }
    std::vector<int> expected = test::elements(to);
    const bool fills = trial % 4 == 1;
    for (std::size_t e = 0; e < extent[0] * extent[1] * extent[2] * extent[3]; ++e) {
      expected[target.place(e)] = fills ? trial % 8 - 1 : values[source.place(e)];
    }
    fills ? weft::deep_copy(target.in(to), trial % 8 - 1) : weft::deep_copy(target.in(to), source.in(from));
    CAPTURE(trial);
    REQUIRE((test::elements(to) == expected));
  }
}

inline void check_random_copies_between_all_spaces() {
  using Device = weft::DefaultExecutionSpace::memory_space;
  check_random_copies<Device, Device>();
  if constexpr (test::on_gpu) {
    check_random_copies<weft::HostSpace, Device>();
    check_random_copies<Device, weft::HostSpace>();
    check_random_copies<weft::HostSpace, weft::HostSpace>();
  }
}

}  // namespace
