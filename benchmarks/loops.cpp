// weft's loops, reductions, scans and copies beside hand-written ones.
#include "by_hand/by_hand.hpp"
#include "sections.hpp"
#include "support/data.hpp"
#include "support/report.hpp"
#include "support/vendor.hpp"

namespace bench {
namespace {

using Vector = weft::View<double*>;

void require_near(const std::string& name, double ours, double theirs, double tolerance) {
  if (!(std::abs(ours - theirs) <= tolerance))
    throw std::runtime_error(name + ": the result differs from the peer's");
}

// A row whose contenders each return a number.
template <class Ours, class Peer>
void value_row(const std::string& name, Work work, double tolerance, const Ours& ours, const Peer& peer) {
  require_near(name, ours(), peer(), tolerance);
  compare(name, work, ours, peer);
}

void triad_row(const std::string& name, Work work, Index n) {
  const auto x = with_noise(Vector("x", n), 1);
  const auto y = with_noise(Vector("y", n), 2);
  const Vector out("out", n);
  const auto kernel = WEFT_LAMBDA(Index i) { out(i) = x(i) + 3 * y(i); };
  output_row(
      name, work, out, [&] { weft::parallel_for("triad", n, kernel); },
      [&](double* to) { by_hand::triad(to, x.data(), y.data(), n); });
}

// The kernel is written in the call, as most are, so each launch also copies its views.
void launch_triad(const Vector& out, const Vector& x, const Vector& y, Index n) {
  weft::parallel_for("triad", n, WEFT_LAMBDA(int i) { out(i) = x(i) + 3 * y(i); });
}

void launch_in_place_row(Index n) {
  const auto x = with_noise(Vector("x", n), 1);
  const auto y = with_noise(Vector("y", n), 2);
  const Vector out("out", n);
  output_row(
      text("launching ", n, ", a new lambda that takes int"), {1e-3, "per ms"}, out,
      [&] { launch_triad(out, x, y, n); }, [&](double* to) { by_hand::triad(to, x.data(), y.data(), n); });
}

void dot_row(int power, bool beside_vendor) {
  const int n = 1 << power;
  const auto x = with_noise(Vector("x", n), 1);
  const auto y = with_noise(Vector("y", n), 2);
  const auto kernel = WEFT_LAMBDA(Index i, double& sum) { sum += x(i) * y(i); };
  const auto ours = [&] {
    double sum = 0;
    weft::parallel_reduce("dot", n, kernel, sum);
    return sum;
  };
  const std::string name = text("dot 2^", power);
  const double tolerance = 8 * product_tolerance<double>(n);
  if (!beside_vendor)
    return value_row(name, doubles(Index{2} * n), tolerance, ours,
                     [&] { return by_hand::dot(x.data(), y.data(), n); });
  const auto vendor = [&] { return vendor_dot(n, x.data(), y.data()); };
  compare_with_vendors(name, doubles(Index{2} * n), ours, vendor,
                       [&] { require_near(name, ours(), vendor(), tolerance); });
}

void copy_and_scan_rows() {
  const Index n = Index{1} << 25;
  const auto x = with_noise(Vector("x", n), 1);
  const Vector out("out", n);
  const auto plain_copy = [&](double* to) { by_hand::copy(to, x.data(), n); };
  const auto copy = WEFT_LAMBDA(Index i) { out(i) = x(i); };
  output_row("copy 2^25", doubles(2 * n), out, [&] { weft::parallel_for("copy", n, copy); }, plain_copy);

  const auto inclusive = WEFT_LAMBDA(Index i, double& sum, bool final) {
    sum += x(i);
    if (final) out(i) = sum;
  };
  const auto scan = [&] { weft::parallel_scan("scan", n, inclusive); };
  const Vector theirs("theirs", n);
  scan();
  by_hand::scan(theirs.data(), x.data(), n);
  require_close("scan", out, theirs, 1e-7);
  compare(on_gpu ? "inclusive scan 2^25, beside CUB" : "inclusive scan 2^25, beside a copy", doubles(2 * n),
          scan, [&] { on_gpu ? by_hand::scan(out.data(), x.data(), n) : plain_copy(out.data()); });
}

void transpose_row(Index n) {
  const auto left = with_noise(weft::View<double**, weft::LayoutLeft>("left", n, n), 1);
  const weft::View<double**, weft::LayoutRight> right("right", n, n);
  const weft::View<double**, weft::LayoutRight> theirs("theirs", n, n);
  const auto ours = [&] { weft::deep_copy(weft::DefaultExecutionSpace{}, right, left); };
  ours();
  weft::parallel_for(
      weft::MDRangePolicy({0, 0}, {n, n}), WEFT_LAMBDA(Index i, Index j) { theirs(i, j) = left(i, j); });
  require_close("transposing copy", right, theirs, 0);
  compare(text("deep_copy Left to Right ", n, "x", n, ", beside a copy"), doubles(2 * n * n), ours,
          [&] { by_hand::copy(right.data(), left.data(), n * n); });
}

template <class Layout>
void cube_rows(Index n) {
  using Cube = weft::View<double***, Layout>;
  using Policy = weft::MDRangePolicy<
      weft::Rank<3, std::is_same_v<Layout, weft::LayoutLeft> ? weft::Iterate::Left : weft::Iterate::Right>>;
  const auto in = with_noise(Cube("in", n, n, n), 1);
  const Cube out("out", n, n, n);
  const auto stencil = WEFT_LAMBDA(Index i, Index j, Index k) {
    out(i, j, k) = in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) + in(i, j + 1, k) + in(i, j, k - 1) +
                   in(i, j, k + 1) - 6 * in(i, j, k);
  };
  output_row(
      text("7-point stencil ", n, "^3, ", layout_name<Layout>), doubles(2 * n * n * n), out,
      [&] { weft::parallel_for("stencil", Policy({1, 1, 1}, {n - 1, n - 1, n - 1}), stencil); },
      [&](double* to) { by_hand::stencil(to, in.data(), n); });

  const Policy all({0, 0, 0}, {n, n, n});
  const auto add = WEFT_LAMBDA(Index i, Index j, Index k, double& sum) { sum += in(i, j, k); };
  const auto keep = WEFT_LAMBDA(Index i, Index j, Index k, double& most) {
    most = in(i, j, k) > most ? in(i, j, k) : most;
  };
  double result = 0;
  value_row(
      text("3-D sum ", n, "^3, ", layout_name<Layout>), doubles(n * n * n), 1e-7,
      [&] { return weft::parallel_reduce("sum", all, add, result), result; },
      [&] { return by_hand::sum(in.data(), n); });
  value_row(
      text("3-D maximum ", n, "^3, ", layout_name<Layout>), doubles(n * n * n), 0,
      [&] { return weft::parallel_reduce("maximum", all, keep, weft::Max(result)), result; },
      [&] { return by_hand::maximum(in.data(), n); });
}

void forces_row(Index per_atom) {
  const Index atoms = on_gpu ? 1 << 20 : 1 << 16;
  const auto x = with_noise(weft::View<double* [3]>("x", atoms), 1);
  const weft::View<double* [3]> force("force", atoms);
  const weft::View<int**> neighbours("neighbours", atoms, per_atom);
  weft::parallel_for(
      weft::MDRangePolicy({0, 0}, {atoms, per_atom}), WEFT_LAMBDA(Index i, Index n) {
        neighbours(i, n) = static_cast<int>((i + 1 + weft::Random(1, i, n).below(1000)) % atoms);
      });
  const auto kernel = WEFT_LAMBDA(Index i) {
    double f[3] = {};
    for (Index n = 0; n < per_atom; ++n) {
      const Index j = neighbours(i, n);
      const double d[] = {x(i, 0) - x(j, 0), x(i, 1) - x(j, 1), x(i, 2) - x(j, 2)};
      const double scale = by_hand::force_over_distance(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      for (int a = 0; a < 3; ++a) f[a] += scale * d[a];
    }
    for (int a = 0; a < 3; ++a) force(i, a) = f[a];
  };
  output_row(
      "neighbour-list forces", {1e-6 * static_cast<double>(atoms * per_atom), "Mpairs/s"}, force,
      [&] { weft::parallel_for("forces", atoms, kernel); },
      [&](double* to) { by_hand::forces(to, x.data(), neighbours.data(), atoms, per_atom); });
}

}  // namespace

void loops_beside_hand_written() {
  start_table("Loops beside hand-written ones", "peer");
  triad_row("triad 2^25", doubles(Index{3} << 25), Index{1} << 25);
  dot_row(25, true);
  copy_and_scan_rows();
  for (const int power : {10, 13, 16, 20}) dot_row(power, false);
  triad_row("launching 256 iterations", {1e-3, "per ms"}, 256);
  launch_in_place_row(256);
  for (const Index edge : {on_gpu ? 512 : 320, on_gpu ? 700 : 419}) {
    cube_rows<weft::LayoutLeft>(edge);
    cube_rows<weft::LayoutRight>(edge);
  }
  const volatile Index per_atom = 60;  // the peer cannot see it at compile time either
  forces_row(per_atom);
  compare(
      "making and dropping an 8 MB view", {1e-3, "per ms"}, [] { static_cast<void>(Vector("v", 1'000'000)); },
      [] { by_hand::make_and_drop(8'000'000); });
  transpose_row(4096);
  transpose_row(6000);
}

}  // namespace bench
