// parallel_reduce and parallel_scan.
#include "sweep/data.hpp"
#include "sweep/peers/peers.hpp"

namespace bench::sweep {
namespace {

constexpr const char* peer_name = on_gpu ? "CUB" : "plain OpenMP";

template <class V, class... I>
struct Total {
  V x;

  WEFT_FUNCTION void operator()(I... i, typename V::value_type& total) const { total += x(i...); }
};

// The peer is a flat sum.
template <class T, class Layout, class First, class... Rest>
void sum(Trial& trial) {
  constexpr int rank = 1 + sizeof...(Rest);
  const Shape shape(trial.extents(rank, trial.elements(sizeof(T))), is_left<Layout>);
  trial.describe(type_name<T>, " ", shape, ", ", type_name<First>, " indices");
  const auto x = Data<T>::whole_numbers(shape.size(), 1);
  const Total<ViewOf<T, rank, Layout>, First, Rest...> body{view_of<rank, Layout>(x.data(), shape)};
  const auto ours = [&] {
    T total = 0;
    if constexpr (rank == 1) {
      weft::parallel_reduce("sum", shape.size(), body, total);
    } else {
      weft::parallel_reduce("sum", inside<rank>(body.x), body, total);
    }
    return total;
  };
  const auto peer = [&] { return peers::Reduce<T>::sum(x.data(), x.extent_int(0)); };
  require_same(ours(), peer());
  trial.time(ours, peer, peer_name);
}

template <class T, class I>
void least(Trial& trial) {
  const auto n = static_cast<int>(trial.elements(sizeof(T)));
  trial.describe(type_name<T>, " ", n, ", ", type_name<I>, " indices");
  const auto x = Data<T>::noise(n, 1);
  using Least = weft::ValLocScalar<T, I>;
  const auto body = WEFT_LAMBDA(I i, Least & own) {
    if (x(i) < own.val) own = {x(i), i};
  };
  Least found{};
  const auto ours = [&] { weft::parallel_reduce("least", n, body, weft::MinLoc(found)); };
  const auto peer = [&] { return peers::Reduce<T>::least(x.data(), n); };
  ours();
  const auto theirs = peer();
  require_same(found.val, theirs.value);
  require_same(static_cast<double>(found.loc), theirs.place);
  trial.time(ours, peer, peer_name);
}

template <class T, class I>
void summary(Trial& trial) {
  const auto n = static_cast<int>(trial.elements(2 * sizeof(T)));
  trial.describe(type_name<T>, " ", n, ", ", type_name<I>, " indices, sum, min and max");
  const auto x = Data<T>::whole_numbers(n, 1);
  const auto y = Data<T>::noise(n, 2);
  const auto body = WEFT_LAMBDA(I i, T & total, T & low, T & high) {
    total += x(i);
    low = y(i) < low ? y(i) : low;
    high = y(i) > high ? y(i) : high;
  };
  typename peers::Reduce<T>::Summary found{};
  const auto ours = [&] {
    weft::parallel_reduce("summary", n, body, found.sum, weft::Min(found.least), weft::Max(found.most));
  };
  const auto peer = [&] { return peers::Reduce<T>::summary(x.data(), y.data(), n); };
  ours();
  const auto theirs = peer();
  require_same(found.sum, theirs.sum);
  require_same(found.least, theirs.least);
  require_same(found.most, theirs.most);
  trial.time(ours, peer, peer_name);
}

template <class T, class I>
void scan(Trial& trial) {
  const auto n = static_cast<int>(trial.elements(2 * sizeof(T)));
  trial.describe(type_name<T>, " ", n, ", ", type_name<I>, " indices");
  const auto x = Data<T>::whole_numbers(n, 1);
  const auto out = Data<T>::zeros(n);
  const auto body = WEFT_LAMBDA(I i, T & total, bool final) {
    total += x(i);
    if (final) out(i) = total;
  };
  const auto ours = [&] { weft::parallel_scan("scan", n, body); };
  const auto peer = [&](T* to) { peers::Reduce<T>::scan(to, x.data(), n); };
  if (on_gpu) return Data<T>::compare(trial, out, ours, peer, peer_name);
  Data<T>::check(out, ours, peer);
  time_beside_copy(trial, ours, bytes_of<T>(2 * Index{n}));
}

}  // namespace

void add_reductions(Catalogue& catalogue) {
  using Size = std::size_t;
  catalogue.draw("sum", [](Trial& t) {
    t.one_of(sum<float, Right, int>, sum<double, Right, Index>, sum<int, Right, Size>)(t);
  });
  catalogue.draw("box_sum", [](Trial& t) {
    t.one_of(sum<float, Left, Index, Index>, sum<double, Right, int, int>, sum<double, Left, int, int, int>,
             sum<float, Right, Size, Size, Size>)(t);
  });
  catalogue.draw("minloc", [](Trial& t) { t.one_of(least<float, int>, least<double, Index>)(t); });
  catalogue.draw("several", [](Trial& t) { t.one_of(summary<float, Size>, summary<double, int>)(t); });
  catalogue.draw("scan",
                 [](Trial& t) { t.one_of(scan<float, Size>, scan<double, Index>, scan<int, int>)(t); });
}

}  // namespace bench::sweep
