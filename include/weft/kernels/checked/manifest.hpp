// Lists the kernels with which the simulated GPU overrides those of generic/manifest.hpp.
//
// Watching each step of a product would take too long, so it has the CPU's, and watches what users do with
// the sums.
#pragma once

#include "weft/kernels/cpu/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Plan>
class GpuFft;          // gpu/fft.hpp
class CheckedFftPlan;  // backend/checked/fft.hpp

struct CheckedKernels : GenericKernels {
  using Fft = GpuFft<CheckedFftPlan>;

  template <class Space, class Job, class Visit>
  static void row_sums(const Space& space, std::string_view label, const Job& job, Index parts,
                       const Visit& visit);
  template <class Job>
  static Index row_sum_parts(const Job& job) {
    return CpuKernels::row_sum_parts(job);
  }

  template <class T, class Operand, class Space, class Body>
  static void tiles(const Space& space, std::string_view label, const Tiles& shape, const Body& body);
  template <class T, class Operand, class Shape>
  static Index tile_parts(const Shape& shape) {
    return CpuKernels::tile_parts<T, Operand>(shape);
  }
  static constexpr bool tiles_read_any_layout = true;

  template <class Space, class Job>
  static void small_products(const Space& space, std::string_view label, const Job& job) {
    CpuKernels::small_products(space, label, job);
  }

  template <class Space, class Job>
  static void interleaved_products(const Space& space, std::string_view label, const Job& job) {
    CpuKernels::interleaved_products(space, label, job);
  }

  template <bool Solves, class Space, class Job>
  static void triangles(const Space& space, std::string_view label, const Job& job) {
    CpuKernels::triangles<Solves>(space, label, job);
  }
  template <class T>
  static constexpr Index triangle_size(Index columns) {
    return CpuKernels::triangle_size<T>(columns);
  }
};

}  // namespace WEFT_NAMESPACE::detail
