// Runs one tile's product on all threads, which share its panels of B.
#pragma once

#include "weft/backend/host/shared_count.hpp"
#include "weft/kernels/cpu/common.hpp"

namespace WEFT_NAMESPACE::detail {

// The work is one queue: each step's parts of B, then its blocks of A. There are two panels and no barrier,
// so threads go on to the next step while a slow one finishes this. A job waits only for earlier jobs, and
// none waits for the last step, where a visitor may throw. So any number of threads gets through.
template <class Space, class Product>
void multiply_with_shared_panels(const Space& space, std::string_view label, const Product& product) {
  using T = typename Product::value_type;
  const Index blocks = product.row_blocks();
  const Index parts = Index{2} * space.concurrency();
  const Workspace<HostSpace> panels(2 * product.panel_bytes());
  const Workspace<HostSpace> progress(static_cast<std::size_t>(blocks) * sizeof(SharedCount));
  auto* const steps_of_block = progress.as<SharedCount>();
  for (Index block = 0; block < blocks; ++block) steps_of_block[block].value = 0;
  SharedCount claimed;
  SharedCount staged[2];
  SharedCount multiplied[2];

  run_workers(space, label, true, product, [&](const Product& own, int /*rank*/, int /*count*/) {
    const Workspace<HostSpace> packed(own.block_bytes());
    for (Index job = 0; (job = claimed.add_one()) < own.steps() * (parts + blocks);) {
      const Index step = job / (parts + blocks);
      const Index part = job % (parts + blocks);
      const Index side = step % 2;
      T* const panel = panels.as<T>() + side * static_cast<Index>(own.panel_bytes() / sizeof(T));
      if (part < parts) {
        multiplied[side].wait_for(step / 2 * blocks);
        own.stage(step, panel, part, parts);
        staged[side].add_one();
      } else {
        const Index block = part - parts;
        staged[side].wait_for((step / 2 + 1) * parts);
        steps_of_block[block].wait_for(step);
        own.multiply(step, panel, block, packed.as<T>());
        steps_of_block[block].add_one();
        multiplied[side].add_one();
      }
    }
  });
}

}  // namespace WEFT_NAMESPACE::detail
