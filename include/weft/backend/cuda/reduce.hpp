// Reduces small values over a range on the GPU, in one kernel and in the order of order.hpp.
#pragma once

#include "weft/backend/cuda/loops.hpp"
#include "weft/backend/cuda/warp.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

// Folds the values that threads 0 to count - 1 hold. Thread 0 ends with the result.
template <class Joiner, class Value>
WEFT_DEVICE void fold_block(const Joiner& joiner, Value& value, int count) {
  __shared__ Uninitialized<Value, small_value_lanes> storage;
  Value* const of_thread = storage.data();
  const int thread = static_cast<int>(threadIdx.x);
  if (thread < count) of_thread[thread] = value;
  __syncthreads();
  if (thread >= warp_lanes) return;
  // One warp does the rounds that cross warps, which saves their barriers.
  WEFT_UNROLL
  for (int half = small_value_lanes / 2; half >= warp_lanes; half /= 2) {
    WEFT_UNROLL
    for (int base = 0; base < half; base += warp_lanes) {
      const int lane = base + thread;
      if (lane + half < count) joiner.join(of_thread + lane, of_thread + lane + half);
    }
  }
  if (thread < count) value = of_thread[thread];
  WEFT_UNROLL
  for (int half = warp_lanes / 2; half > 0; half /= 2) {
    const Value other = shuffle_down(value, half);
    if (thread < half && thread + half < count) joiner.join(&value, &other);
  }
}

// A block is a group and a thread is a leaf. The last block to finish folds the groups.
template <class Terms, class Joiner, class Value = typename Joiner::Value>
__global__ void __launch_bounds__(small_value_lanes)
    reduce_kernel(Index begin, RangeOrder order, const WEFT_DETAIL_GRID_CONSTANT Terms terms,
                  const WEFT_DETAIL_GRID_CONSTANT Joiner joiner, CudaReductionBoard* board, Value* mailbox) {
  constexpr int lanes = small_value_lanes;
  const int thread = static_cast<int>(threadIdx.x);
  const Interval span = order.terms_of(blockIdx.x);
  Value value;
  joiner.init(&value);
  WEFT_UNROLL_BY(4)
  for (Index i = span.begin + thread; i < span.end; i += lanes) terms(&value, begin + i);
  fold_block(joiner, value, static_cast<int>(smaller(span.size(), lanes)));

  const int groups = static_cast<int>(gridDim.x);
  if (groups > 1) {
    __shared__ bool is_last;
    Value* const of_group = reinterpret_cast<Value*>(board->of_group);
    if (thread == 0) {
      of_group[blockIdx.x] = value;
      __threadfence();
      is_last = atomicInc(&board->arrived, groups - 1) == groups - 1;  // wraps to 0 for the next reduction
      __threadfence();
    }
    __syncthreads();
    if (!is_last) return;
    static_assert(most_groups == 4 * lanes);
    if (thread < groups) value = of_group[thread];
    if (thread + 2 * lanes < groups) joiner.join(&value, of_group + thread + 2 * lanes);
    if (thread + lanes < groups) {
      Value odd = of_group[thread + lanes];
      if (thread + 3 * lanes < groups) joiner.join(&odd, of_group + thread + 3 * lanes);
      joiner.join(&value, &odd);
    }
    fold_block(joiner, value, ::min(groups, lanes));
  }
  if (thread != 0) return;
  joiner.finish(&value);
  if (mailbox != nullptr) *mailbox = value;
}

template <class Terms, class Joiner>
void launch_reduce(const Cuda& space, std::string_view label, const Range& range, const Terms& terms,
                   const Joiner& joiner) {
  using Value = typename Joiner::Value;
  const RangeOrder order = small_value_order(range.count);
  const CudaDeviceGuard device;
  if (joiner.waits()) refuse_capture(space, "wait for the result of the reduction", label);
  CudaStream& stream = stream_of(space);
  const std::lock_guard lock(stream.mutex());
  Value* const mailbox = joiner.waits() ? static_cast<Value*>(stream.mailbox()) : nullptr;
  stream.with_board([&](CudaReductionBoard* board) {
    launch_kernel<reduce_kernel<Terms, Joiner>>(
        space, label, {static_cast<unsigned>(larger(order.groups(), 1)), small_value_lanes}, range.begin,
        order, terms, joiner, board, mailbox);
  });
  if (mailbox == nullptr) return;
  check_cuda(cudaStreamSynchronize(stream.handle()), "finish the work up to the reduction", label);
  joiner.deliver(mailbox);
}

}  // namespace WEFT_NAMESPACE::detail
