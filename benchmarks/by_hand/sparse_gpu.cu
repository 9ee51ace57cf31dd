// The sparse peers on a GPU. Their memory comes from weft's pool, as weft's own does.
#include <cusparse.h>

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <memory>

#include "by_hand/sparse.hpp"
#include "support/vendor_calls.hpp"

namespace bench::by_hand {
namespace {

constexpr int threads = 256;
constexpr double one = 1;
constexpr double zero = 0;
constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
using Key = unsigned long long;

cusparseHandle_t handle() { return lasting<cusparseHandle_t, cusparseCreate>(); }
unsigned blocks_for(int n) { return static_cast<unsigned>((n + threads - 1) / threads); }
__device__ int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

template <class T>
weft::View<T*> room(auto count) {
  return weft::View<T*>(weft::view_alloc("peer", weft::WithoutInitializing), count);
}

struct Result {
  weft::View<int*> offsets;
  weft::View<int*> columns;
  weft::View<double*> values;

  void make_entries(auto count) {
    columns = room<int>(count);
    values = room<double>(count);
  }

  SparseRows rows() const {
    return {static_cast<int>(offsets.size()) - 1, static_cast<int>(values.size()), offsets.data(),
            columns.data(), values.data()};
  }
};

template <class Build>
Builder builder(int size, Build build) {
  return [=, c = Result{}]() mutable {
    c = {};
    c.offsets = room<int>(size + 1);
    build(c);
    return c.rows();
  };
}

std::shared_ptr<cusparseSpMatDescr> described(const SparseRows& a) {
  cusparseSpMatDescr_t matrix = nullptr;
  require_zero(cusparseCreateCsr(&matrix, a.size, a.size, a.entries, const_cast<int*>(a.offsets),
                                 const_cast<int*>(a.columns), const_cast<double*>(a.values),
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                 CUDA_R_64F));
  return {matrix, cusparseDestroySpMat};
}

__global__ void make_keys(TripletArrays t, int bits, Key* keys) {
  if (const int i = thread_index(); i < t.count)
    keys[i] = static_cast<Key>(t.rows[i]) << bits | static_cast<Key>(t.columns[i]);
}

__global__ void split_keys(const Key* keys, int count, int bits, int size, int* offsets, int* columns) {
  const int i = thread_index();
  if (i > count) return;
  if (i < count) columns[i] = static_cast<int>(keys[i] & ((Key{1} << bits) - 1));
  const int last = i < count ? static_cast<int>(keys[i] >> bits) : size;
  for (int row = i == 0 ? 0 : static_cast<int>(keys[i - 1] >> bits) + 1; row <= last; ++row) offsets[row] = i;
}

__device__ void add_to(double* total, double term) {
  __shared__ double of_warp[threads / 32];
  for (int gap = 16; gap > 0; gap /= 2) term += __shfl_down_sync(~0U, term, gap);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = term;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int warp = 1; warp < threads / 32; ++warp) term += of_warp[warp];
  atomicAdd(total, term);
}

// Iteration k has r·r in sums[2k], and p·q after it.
__global__ void cg_multiply(SparseRows a, const double* p, double* q, double* sums) {
  const int i = thread_index();
  double product = 0;
  if (i < a.size) {
    for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e) product += a.values[e] * p[a.columns[e]];
    q[i] = product;
    product *= p[i];
  }
  add_to(sums + 1, product);
}

__global__ void cg_residual(int n, double* r, const double* q, double* sums) {
  const int i = thread_index();
  const double value = i < n ? r[i] -= sums[0] / sums[1] * q[i] : 0;
  add_to(sums + 2, value * value);
}

__global__ void cg_direction(int n, double* x, double* p, const double* r, const double* sums) {
  if (const int i = thread_index(); i < n) {
    x[i] += sums[0] / sums[1] * p[i];
    p[i] = r[i] + sums[2] / sums[0] * p[i];
  }
}

__global__ void cg_start(int n, const double* b, double* x, double* p, double* r, double* sums) {
  const int i = thread_index();
  const double value = i < n ? p[i] = r[i] = b[i] : 0;
  if (i < n) x[i] = 0;
  add_to(sums, value * value);
}

}  // namespace

Builder assembler(const TripletArrays& t) {
  return builder(t.size, [t](Result& c) {
    const auto bits = static_cast<int>(std::bit_width(static_cast<unsigned>(t.size)));
    const auto keys = room<Key>(t.count);
    const auto sorted = room<Key>(t.count);
    const auto values = room<double>(t.count);
    const auto sums = room<double>(t.count);
    const weft::View<int> runs("runs");
    const auto with_room = [](const auto& call) {
      std::size_t bytes = 0;
      require_zero(call(nullptr, bytes));
      require_zero(call(room<char>(bytes).data(), bytes));
    };
    make_keys<<<blocks_for(t.count), threads>>>(t, bits, keys.data());
    with_room([&](void* place, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(place, bytes, keys.data(), sorted.data(), t.values,
                                             values.data(), t.count, 0, 2 * bits);
    });
    with_room([&](void* place, std::size_t& bytes) {
      return cub::DeviceReduce::ReduceByKey(place, bytes, sorted.data(), keys.data(), values.data(),
                                            sums.data(), runs.data(), cuda::std::plus<>{}, t.count);
    });
    int count = 0;
    weft::deep_copy(count, runs);
    c.columns = room<int>(count);
    c.values = weft::subview(sums, std::pair(0, count));
    split_keys<<<blocks_for(count + 1), threads>>>(keys.data(), count, bits, t.size, c.offsets.data(),
                                                   c.columns.data());
  });
}

Builder transposer(const SparseRows& a) {
  return builder(a.size, [a](Result& c) {
    c.make_entries(a.entries);
    const auto call = [&](auto function, auto last) {
      require_zero(function(handle(), a.size, a.size, a.entries, a.values, a.offsets, a.columns,
                            c.values.data(), c.offsets.data(), c.columns.data(), CUDA_R_64F,
                            CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last));
    };
    std::size_t bytes = 0;
    call(cusparseCsr2cscEx2_bufferSize, &bytes);
    call(cusparseCsr2cscEx2, room<char>(bytes).data());
  });
}

Builder adder(const SparseRows& a, const SparseRows& b) {
  return builder(a.size, [a, b](Result& c) {
    const auto general = lasting<cusparseMatDescr_t, cusparseCreateMatDescr>();
    const auto call = [&](auto function, auto last) {
      require_zero(function(handle(), a.size, a.size, &one, general, a.entries, a.values, a.offsets,
                            a.columns, &one, general, b.entries, b.values, b.offsets, b.columns, general,
                            c.values.data(), c.offsets.data(), c.columns.data(), last));
    };
    std::size_t bytes = 0;
    int count = 0;
    call(cusparseDcsrgeam2_bufferSizeExt, &bytes);
    const auto buffer = room<char>(bytes);
    require_zero(cusparseXcsrgeam2Nnz(handle(), a.size, a.size, general, a.entries, a.offsets, a.columns,
                                      general, b.entries, b.offsets, b.columns, general, c.offsets.data(),
                                      &count, buffer.data()));
    c.make_entries(count);
    call(cusparseDcsrgeam2, buffer.data());
  });
}

Builder multiplier(const SparseRows& a, const SparseRows& b) {
  return builder(a.size, [left = described(a), right = described(b)](Result& c) {
    const auto product = described(c.rows());
    cusparseSpGEMMDescr_t plan = nullptr;
    require_zero(cusparseSpGEMM_createDescr(&plan));
    const auto call = [&](auto function, auto... last) {
      require_zero(function(handle(), plain, plain, &one, left.get(), right.get(), &zero, product.get(),
                            CUDA_R_64F, CUSPARSE_SPGEMM_DEFAULT, plan, last...));
    };
    const auto with_room = [&](auto function) {
      std::size_t bytes = 0;
      call(function, &bytes, nullptr);
      const auto buffer = room<char>(bytes);
      call(function, &bytes, buffer.data());
      return buffer;
    };
    const auto estimate = with_room(cusparseSpGEMM_workEstimation);
    const auto work = with_room(cusparseSpGEMM_compute);
    std::int64_t sizes[3] = {};
    require_zero(cusparseSpMatGetSize(product.get(), sizes, sizes + 1, sizes + 2));
    c.make_entries(sizes[2]);
    require_zero(cusparseCsrSetPointers(product.get(), c.offsets.data(), c.columns.data(), c.values.data()));
    call(cusparseSpGEMM_copy);
    require_zero(cusparseSpGEMM_destroyDescr(plan));
  });
}

Product block_product(const SparseRows& a, int columns) {
  return [a, columns, matrix = described(a)](const double* x, double* y) {
    cusparseDnMatDescr_t in = nullptr;
    cusparseDnMatDescr_t out = nullptr;
    require_zero(cusparseCreateDnMat(&in, a.size, columns, columns, const_cast<double*>(x), CUDA_R_64F,
                                     CUSPARSE_ORDER_ROW));
    require_zero(cusparseCreateDnMat(&out, a.size, columns, columns, y, CUDA_R_64F, CUSPARSE_ORDER_ROW));
    const auto call = [&](auto function, auto last) {
      require_zero(function(handle(), plain, plain, &one, matrix.get(), in, &zero, out, CUDA_R_64F,
                            CUSPARSE_SPMM_ALG_DEFAULT, last));
    };
    std::size_t bytes = 0;
    call(cusparseSpMM_bufferSize, &bytes);
    call(cusparseSpMM, room<char>(bytes).data());
    require_zero(cusparseDestroyDnMat(in));
    require_zero(cusparseDestroyDnMat(out));
  };
}

// Each call records the graph, as each of weft's solves does. It holds 8 iterations, whose sums it then
// shifts.
Product conjugate_gradients(const SparseRows& a, int iterations) {
  constexpr int together = 8;
  require_zero(iterations % together);
  return [a, iterations](const double* b, double* x) {
    const auto work = room<double>(3 * a.size);
    const weft::View<double*> sums("sums", 2 * together + 1);
    double* const r = work.data();
    double* const p = r + a.size;
    double* const q = p + a.size;
    const unsigned blocks = blocks_for(a.size);
    cg_start<<<blocks, threads>>>(a.size, b, x, p, r, sums.data());
    const auto stream = lasting<cudaStream_t, cudaStreamCreate>();
    require_zero(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    for (double* own = sums.data(); own < sums.data() + 2 * together; own += 2) {
      cg_multiply<<<blocks, threads, 0, stream>>>(a, p, q, own);
      cg_residual<<<blocks, threads, 0, stream>>>(a.size, r, q, own);
      cg_direction<<<blocks, threads, 0, stream>>>(a.size, x, p, r, own);
    }
    require_zero(cudaMemcpyAsync(sums.data(), sums.data() + 2 * together, sizeof(double),
                                 cudaMemcpyDeviceToDevice, stream));
    require_zero(cudaMemsetAsync(sums.data() + 1, 0, 2 * together * sizeof(double), stream));
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    require_zero(cudaStreamEndCapture(stream, &graph));
    require_zero(cudaGraphInstantiate(&executable, graph));
    for (int done = 0; done < iterations; done += together) require_zero(cudaGraphLaunch(executable, stream));
    require_zero(cudaStreamSynchronize(stream));
    require_zero(cudaGraphExecDestroy(executable));
    require_zero(cudaGraphDestroy(graph));
  };
}

}  // namespace bench::by_hand
