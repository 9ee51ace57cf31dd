// The sparse peers on a CPU. MKL's functions are looked up by name, so its headers are not needed.
#include <Eigen/SparseCore>
#include <memory>

#include "by_hand/sparse.hpp"
#include "support/vendor_calls.hpp"

namespace bench::by_hand {
namespace {

// The values of MKL's enumerations, from its manual.
constexpr int plain = 10;
constexpr int transposed = 11;
constexpr int row_major = 101;

struct Description {
  int type = 20;  // general
  int triangle = 0;
  int diagonal = 0;
};

using Handle = std::shared_ptr<void>;

// Null unless one of the libraries has it.
void* mkl(const char* name) {
  for (std::size_t v = 0; v < vendor_names().size(); ++v) {
    select_vendor(v);
    if (void* const function = vendor_symbol(name)) return function;
  }
  return nullptr;
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  require_zero(reinterpret_cast<int (*)(Arguments...)>(mkl(name))(arguments...));
}

Handle owned(void* matrix) { return {matrix, reinterpret_cast<int (*)(void*)>(mkl("mkl_sparse_destroy"))}; }

Handle described(const SparseRows& a) {
  void* matrix = nullptr;
  call("mkl_sparse_d_create_csr", &matrix, 0, a.size, a.size, a.offsets, a.offsets + 1, a.columns, a.values);
  return owned(matrix);
}

// build(a, b, &c) calls the function of that name.
template <class Build>
Builder builder(const char* name, const SparseRows& a, const SparseRows& b, bool sorts, Build build) {
  if (mkl(name) == nullptr || (sorts && mkl("mkl_sparse_order") == nullptr)) return {};
  return [=, left = described(a), right = described(b), kept = Handle{}]() mutable {
    void* result = nullptr;
    kept = {};
    build(name, left.get(), right.get(), &result);
    kept = owned(result);
    if (sorts) call("mkl_sparse_order", result);
    SparseRows c{};
    int base = 0;
    const int* ends = nullptr;
    call("mkl_sparse_d_export_csr", result, &base, &c.size, &c.size, &c.offsets, &ends, &c.columns,
         &c.values);
    c.entries = ends[c.size - 1];
    return c;
  };
}

}  // namespace

Builder assembler(const TripletArrays& t) {
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  std::vector<Eigen::Triplet<double>> list;
  list.reserve(static_cast<std::size_t>(t.count));
  for (int k = 0; k < t.count; ++k) list.emplace_back(t.rows[k], t.columns[k], t.values[k]);
  return [size = t.size, list = std::move(list), a = Matrix()]() mutable {
    a = Matrix(size, size);
    a.setFromTriplets(list.begin(), list.end());
    return SparseRows{size, static_cast<int>(a.nonZeros()), a.outerIndexPtr(), a.innerIndexPtr(),
                      a.valuePtr()};
  };
}

Builder transposer(const SparseRows& a) {
  return builder("mkl_sparse_convert_csr", a, a, false,
                 [](const char* name, void* x, void* /*y*/, void** c) { call(name, x, transposed, c); });
}

Builder adder(const SparseRows& a, const SparseRows& b) {
  return builder("mkl_sparse_d_add", a, b, true,
                 [](const char* name, void* x, void* y, void** c) { call(name, plain, x, 1.0, y, c); });
}

Builder multiplier(const SparseRows& a, const SparseRows& b) {
  return builder("mkl_sparse_spmm", a, b, true,
                 [](const char* name, void* x, void* y, void** c) { call(name, plain, x, y, c); });
}

Product block_product(const SparseRows& a, int columns) {
  if (mkl("mkl_sparse_d_mm") == nullptr) return {};
  return [columns, matrix = described(a)](const double* x, double* y) {
    call("mkl_sparse_d_mm", plain, 1.0, matrix.get(), Description{}, row_major, x, columns, columns, 0.0, y,
         columns);
  };
}

Product conjugate_gradients(const SparseRows& a, int iterations) {
  return [a, iterations](const double* b, double* x) {
    const weft::View<double*> work(weft::view_alloc("peer", weft::WithoutInitializing), 3 * a.size);
    double* const r = work.data();
    double* const p = r + a.size;
    double* const q = p + a.size;
    // Iteration k has r·r in sums[2k], and p·q after it.
    std::vector<double> all(2 * static_cast<std::size_t>(iterations) + 1);
#pragma omp parallel
    {
      double* sums = all.data();
      const auto add = [](double* total, double term) {
#pragma omp atomic
        *total += term;
#pragma omp barrier
      };
      double own = 0;
#pragma omp for nowait
      for (int i = 0; i < a.size; ++i) {
        x[i] = 0;
        p[i] = r[i] = b[i];
        own += b[i] * b[i];
      }
      add(sums, own);
      for (int k = 0; k < iterations; ++k, sums += 2) {
        own = 0;
#pragma omp for nowait
        for (int i = 0; i < a.size; ++i) {
          double product = 0;
          for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e) product += a.values[e] * p[a.columns[e]];
          q[i] = product;
          own += product * p[i];
        }
        add(sums + 1, own);
        const double alpha = sums[0] / sums[1];
        own = 0;
#pragma omp for nowait
        for (int i = 0; i < a.size; ++i) {
          r[i] -= alpha * q[i];
          own += r[i] * r[i];
        }
        add(sums + 2, own);
        const double beta = sums[2] / sums[0];
#pragma omp for simd
        for (int i = 0; i < a.size; ++i) {
          x[i] += alpha * p[i];
          p[i] = r[i] + beta * p[i];
        }
      }
    }
  };
}

}  // namespace bench::by_hand
