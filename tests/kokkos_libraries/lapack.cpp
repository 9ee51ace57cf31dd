// The spellings of KokkosLapack.
#include <KokkosLapack_gesv.hpp>
#include <KokkosLapack_svd.hpp>

#include "linalg/solver_cases.hpp"
#include "linalg/spectral_cases.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)

namespace {

using ComplexFloat = Kokkos::complex<float>;
using KokkosMatrix = Kokkos::View<ComplexFloat**, Kokkos::LayoutLeft>;

KokkosMatrix kokkos_copy(const Dense<ComplexFloat>& a) {
  const KokkosMatrix view("given", a.rows, a.columns);
  const auto host = Kokkos::create_mirror(view);
  for (Index e = 0; e < a.rows * a.columns; ++e) host(e % a.rows, e / a.rows) = a(e % a.rows, e / a.rows);
  Kokkos::deep_copy(view, host);
  return view;
}

Dense<ComplexFloat> in_mode(char mode, const Dense<ComplexFloat>& a) {
  Dense<ComplexFloat> result = mode == 'N' ? a : adjoint_times(a, identity<ComplexFloat>(a.rows));
  for (ComplexFloat& x : result.values) x = mode == 'T' ? weft::conj(x) : x;
  return result;
}

Dense<ComplexFloat> one_triangle(char triangle, Dense<ComplexFloat> a, ComplexFloat elsewhere) {
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.columns; ++j) a(i, j) = (triangle == 'L' ? i < j : i > j) ? elsewhere : a(i, j);
  }
  return a;
}

void require_near(const Dense<ComplexFloat>& found, const Dense<ComplexFloat>& expected) {
  REQUIRE(distance(found, expected) <=
          allowed<ComplexFloat>(std::max(found.rows, found.columns), norm_of(expected)));
}

}  // namespace

TEST_CASE("KokkosLapack solves general systems, with pivots that count from 1") {
  std::mt19937 random(1);
  const Index n = GENERATE(0, 1, 37);
  const auto a = random_matrix<ComplexFloat>(n, n, random);
  const auto b = random_matrix<ComplexFloat>(n, 3, random);
  const Kokkos::View<int*> pivots("pivots", n);
  const Kokkos::View<int*> info("info", 1);
  const KokkosMatrix factors = kokkos_copy(a);
  KokkosMatrix x = kokkos_copy(b);
  KokkosLapack::gesv(factors, x, pivots);
  check_solution(a, dense_of(x), b);
  if (n > 0) REQUIRE(elements(pivots).back() == n);
  for (const char* mode : {"N", "T", "C"}) {
    x = kokkos_copy(b);
    Kokkos::deep_copy(info, 9);
    KokkosLapack::getrs(mode, factors, pivots, x, info);
    check_solution(in_mode(*mode, a), dense_of(x), b);
    REQUIRE(elements(info)[0] == 0);
  }
}

TEST_CASE("KokkosLapack reports zero pivots and wrong arguments") {
  Dense<ComplexFloat> a = identity<ComplexFloat>(4);
  a(2, 2) = 0;
  const Kokkos::View<int*, Kokkos::HostSpace> pivots("pivots", 4);
  const Kokkos::View<int*> info("info", 1);
  const Kokkos::View<ComplexFloat*> b("b", 4);
  REQUIRE_THROWS_WITH(KokkosLapack::getrs("N", kokkos_copy(a), pivots, b, info),
                      ContainsSubstring("is 0, but must be from 1 to 4"));
  KokkosLapack::getrf(kokkos_copy(a), pivots, info);
  REQUIRE(elements(info)[0] == 3);
  REQUIRE(pivots(1) == 2);
  REQUIRE(KokkosLapack::trtri("U", "N", kokkos_copy(a)) == 3);
  REQUIRE_THROWS_WITH(KokkosLapack::gesv(kokkos_copy(a), b, Kokkos::View<int*>()),
                      "gesv: A \"given\" is singular at column 2");
  REQUIRE_THROWS_WITH(KokkosLapack::potrf("L", kokkos_copy(a)), ContainsSubstring("not positive definite"));
  REQUIRE_THROWS_WITH(KokkosLapack::gesv(kokkos_copy(a), b, info),
                      "gesv: IPIV \"info\" is 1, but its extent 0 must be at least 4");
  REQUIRE_THROWS_WITH(KokkosLapack::potrs("X", kokkos_copy(a), b), ContainsSubstring("must be L or U"));
}

TEST_CASE("KokkosLapack factors and inverts either triangle, and leaves the other alone") {
  std::mt19937 random(2);
  const char* const triangle = GENERATE("L", "U");
  const Index n = *triangle == 'L' ? 21 : 260;
  auto a = random_matrix<ComplexFloat>(n, n, random);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j)
      a(j, i) = i == j ? ComplexFloat(static_cast<float>(2 * n)) : weft::conj(a(i, j));
  }
  const auto b = random_matrix<ComplexFloat>(n, 2, random);
  const KokkosMatrix stored = kokkos_copy(one_triangle(*triangle, a, 77));
  const KokkosMatrix x = kokkos_copy(b);
  KokkosLapack::potrf(triangle, stored);
  KokkosLapack::potrs(triangle, stored, x);
  check_solution(a, dense_of(x), b);
  for (const char* diagonal : {"N", "U"}) {
    const auto triangular = [&] {
      Dense<ComplexFloat> t = dense_of(stored);
      REQUIRE(t.same_bits(one_triangle(*triangle, t, 77)));
      for (Index i = 0; *diagonal == 'U' && i < n; ++i) t(i, i) = 1;
      return one_triangle(*triangle, t, 0);
    };
    const Dense<ComplexFloat> before = triangular();
    REQUIRE(KokkosLapack::trtri(triangle, diagonal, stored) == 0);
    require_near(times(before, times(triangular(), b)), b);
  }
}

TEST_CASE("KokkosLapack's QR gives a Q that it applies on either side") {
  std::mt19937 random(3);
  const auto a = random_matrix<ComplexFloat>(45, 45, random);
  const KokkosMatrix factors = kokkos_copy(a);
  const Kokkos::View<ComplexFloat*> tau("tau", 45);
  const Kokkos::View<int*> info("info", 1);
  KokkosLapack::geqrf(factors, tau, info);
  const KokkosMatrix formed = kokkos_copy(dense_of(factors));
  KokkosLapack::gegqr(45, formed, tau, info);
  const Dense<ComplexFloat> q = dense_of(formed);
  check_orthonormal(q);
  require_near(times(q, one_triangle('U', dense_of(factors), 0)), a);
  for (const char* mode : {"N", "T", "C"}) {
    for (const bool left : {true, false}) {
      const auto c = random_matrix<ComplexFloat>(left ? 45 : 3, left ? 3 : 45, random);
      const KokkosMatrix product = kokkos_copy(c);
      KokkosLapack::gemqr(left ? "L" : "R", mode, factors, tau, product, info);
      require_near(dense_of(product), left ? times(in_mode(*mode, q), c) : times(c, in_mode(*mode, q)));
    }
  }
}

TEST_CASE("KokkosLapack's svd gives all the vectors, the first ones, or none") {
  std::mt19937 random(4);
  for (const auto& [m, n] : {std::pair<Index, Index>(9, 5), {4, 11}, {3, 0}}) {
    const Index k = std::min(m, n);
    const auto a = random_matrix<ComplexFloat>(m, n, random);
    const Kokkos::View<float*> s("s", k);
    const KokkosMatrix u("u", m, m);
    const KokkosMatrix vt("vt", n, n);
    const auto require_product = [&](const KokkosMatrix& left) {
      Dense<ComplexFloat> diagonal(left.extent_int(1), a.columns);
      for (Index j = 0; j < k; ++j) diagonal(j, j) = elements(s)[static_cast<std::size_t>(j)];
      require_near(times(dense_of(left), times(diagonal, dense_of(vt))), a);
    };
    const KokkosMatrix given = kokkos_copy(a);
    KokkosLapack::svd("A", "a", given, s, u, vt);
    check_orthonormal(dense_of(u));
    check_orthonormal(dense_of(vt));
    require_product(u);
    Kokkos::deep_copy(s, 0);
    KokkosLapack::svd("N", "N", given, s, KokkosMatrix(), KokkosMatrix());
    require_product(u);
    Kokkos::deep_copy(vt, ComplexFloat(0));
    KokkosLapack::svd("O", "S", given, s, KokkosMatrix(), vt);
    require_product(given);
  }
}
