// Sparse products, and scattered updates.
#include <numbers>

#include "by_hand/by_hand.hpp"
#include "sweep/data.hpp"
#include "sweep/peers/peers.hpp"
#include "sweep/peers/plain.hpp"
#include "weft/containers/scatter_view.hpp"
#include "weft/sparse.hpp"

namespace bench::sweep {
namespace {

using plain::Int;

// Row lengths are all equal, or follow a power law of about the same mean.
std::vector<int> row_offsets(int rows, int mean, bool uneven) {
  std::vector<int> offsets{0};
  for (int row = 0; row < rows; ++row) {
    const double evenly_spread = std::fmod((row + 1) * std::numbers::phi, 1.0);
    const int length = uneven ? static_cast<int>(std::lround(mean / (2 * std::sqrt(evenly_spread)))) : mean;
    offsets.push_back(offsets.back() + std::min(length, rows));
  }
  return offsets;
}

void spmv(Trial& trial) {
  const auto mean = static_cast<int>(trial.size(3, 200));
  const int rows = std::max(static_cast<int>(trial.elements(48) / mean), mean);
  const bool uneven = trial.between(0, 1) == 0;
  const auto reach = static_cast<int>(trial.size(mean, rows));
  trial.describe("double ", rows, uneven ? " uneven" : "", " rows of ", mean, " within ", reach);
  const std::vector<int> on_host = row_offsets(rows, mean, uneven);
  const int entries = on_host.back();
  const auto offsets = weft::from_vector(on_host);
  const auto columns = Data<int>::noise(entries, 1);
  weft::parallel_for(
      "columns", rows, WEFT_LAMBDA(int row) {
        const int length = offsets(row + 1) - offsets(row);
        const int step = reach > length ? reach / length : 1;
        const auto first = static_cast<int>(Index{row} * (rows - step * length) / rows);
        for (int e = 0; e < length; ++e) {
          int& column = columns(offsets(row) + e);
          column = first + e * step + weft::abs(column) % step;
        }
      });
  const weft::CsrMatrix<double> a("a", rows, rows,
                                  weft::from_vector(std::vector<Index>(on_host.begin(), on_host.end())),
                                  columns, Data<double>::whole_numbers(entries, 2));
  const auto x = Data<double>::whole_numbers(rows, 3);
  const auto y = Data<double>::zeros(rows);
  const auto peer =
      by_hand::sparse_product({rows, entries, offsets.data(), columns.data(), a.values().data()}, uneven);
  Data<double>::compare(
      trial, y, [&] { weft::spmv(1, a, x, 0, y); }, [&](double* to) { peer(x.data(), to); },
      on_gpu ? "cuSPARSE" : plain::name);
}

template <class T>
struct Samples {
  int count, bins;
  Buffer<int> bin;
  Buffer<T> weight, out;
};

template <class T>
Samples<T> samples(Trial& trial, Index most_count, Index most_bins) {
  const auto count =
      static_cast<int>(trial.size(trial.unless_quick(50'000, 100), trial.unless_quick(most_count, 3000)));
  const auto bins = static_cast<int>(trial.size(64, std::min<Index>(count, most_bins)));
  trial.describe(type_name<T>, " ", count, " into ", bins);
  const auto bin = Data<int>::noise(count, 1);
  weft::parallel_for("bins", count, WEFT_LAMBDA(int i) { bin(i) = weft::abs(bin(i)) % bins; });
  return {count, bins, bin, Data<T>::whole_numbers(count, 2), Data<T>::zeros(bins)};
}

template <class T, class I>
void atomics(Trial& trial) {
  const Samples<T> s = samples<T>(trial, on_gpu ? 8'000'000 : 500'000, 1 << 22);
  const auto body = WEFT_LAMBDA(I i) { weft::atomic_add(&s.out(s.bin(i)), s.weight(i)); };
  const int* const bin = s.bin.data();
  const T* const weight = s.weight.data();
  const auto peer = [&](T* to) {
    plain::loop<false>(s.count, PLAIN_LAMBDA(Int i) { plain::atomic_add(to + bin[i], weight[i]); });
  };
  Data<T>::compare(trial, s.out, [&] { weft::parallel_for("atomics", s.count, body); }, peer, plain::name);
}

// The peer's copies lie on its threads' stacks, which bounds the bins.
template <class T>
void scatter(Trial& trial) {
  const Samples<T> s = samples<T>(trial, 8'000'000, 1 << 16);
  const weft::ScatterView updates(s.out);
  const auto body = WEFT_LAMBDA(Index i) { updates.access()(s.bin(i)) += s.weight(i); };
  const auto ours = [&] {
    updates.reset();
    weft::parallel_for("scatter", s.count, body);
    updates.contribute_into(s.out);
  };
  const auto peer = [&](T* to) { peers::histogram(to, s.bins, s.bin.data(), s.weight.data(), s.count); };
  Data<T>::compare(trial, s.out, ours, peer, plain::name);
}

}  // namespace

void add_irregular(Catalogue& catalogue) {
  catalogue.draw("spmv", spmv);
  catalogue.draw("atomics", [](Trial& t) {
    t.one_of(atomics<double, Index>, atomics<float, int>, atomics<int, std::size_t>)(t);
  });
  catalogue.draw("scatter", [](Trial& t) { t.one_of(scatter<double>, scatter<int>)(t); });
}

}  // namespace bench::sweep
