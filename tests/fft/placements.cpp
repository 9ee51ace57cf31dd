// Transforms of arrays that lie in memory in any way, along any axes, against the definition.
#include "fft/reference.hpp"

namespace fft_test {
namespace {

constexpr int placed_rank = 5;

// A view inside a larger block, with its dimensions in a random order and sometimes with gaps.
template <class T>
struct Placed {
  weft::View<T*> block;
  weft::View<T*****, weft::LayoutStride> view;

  Placed(const Extents& extents, std::mt19937& random) {
    int order[placed_rank] = {0, 1, 2, 3, 4};
    const auto style = random() % 4;
    if (style == 1) std::reverse(order, order + placed_rank);
    if (style > 1) std::shuffle(order, order + placed_rank, random);
    const auto gap = [&] { return style == 3 ? random() % 2 : 0; };
    weft::LayoutStride layout;
    std::size_t step = 1 + gap();
    for (const int r : order) {
      layout.dimension[r] = static_cast<std::size_t>(extents[static_cast<std::size_t>(r)]);
      layout.stride[r] = std::exchange(step, step * layout.dimension[r] + gap());
    }
    const std::size_t offset = random() % 3;
    block = weft::View<T*>("block", step + offset);
    weft::deep_copy(block, T(777));
    view = {block.data() + offset, layout};
  }
};

template <class In, class Out, class Transform>
void check_placements(bool inverse, bool real, double tolerance, const Transform& transform) {
  std::mt19937 random(7);
  for (unsigned trial = 0; trial < 150; ++trial) {
    Extents extents(placed_rank);
    for (Index& extent : extents) extent = static_cast<Index>(1 + random() % 4);
    std::vector<int> axes{0, 1, 2, 3, 4};
    std::shuffle(axes.begin(), axes.end(), random);
    axes.resize(1 + trial % placed_rank);
    Extents lengths;
    for (const int r : axes)
      lengths.push_back(trial % 3 == 0 ? static_cast<Index>(1 + random() % 6)
                                       : extents[static_cast<std::size_t>(r)]);
    CAPTURE(trial, extents, axes, lengths);

    const Table values = random_table(extents, !std::is_arithmetic_v<In>, trial);
    const Table wanted = reference(values, axes, lengths, inverse, real);
    const Placed<In> in(extents, random);
    const Placed<Out> out(wanted.extents, random);
    filled(in.view, values);
    const Table before = table_of(in.block);
    transform(in.view, out.view, weft::FftnOptions{.s = lengths, .axes = axes, .planning = estimate});
    REQUIRE(distance(table_of(out.view), wanted) < tolerance);
    REQUIRE(table_of(in.block).values == before.values);
    weft::deep_copy(out.view, Out(777));
    const Table rest = table_of(out.block);
    REQUIRE(std::count(rest.values.begin(), rest.values.end(), Exact(777)) == std::ssize(rest.values));
  }
}

TEST_CASE("transforms take any strides and axes and write only their output") {
  using Single = weft::complex<float>;
  check_placements<Complex, Complex>(false, false, 1e-14, [](auto&&... a) { weft::fftn(a...); });
  check_placements<Complex, Complex>(true, false, 1e-14, [](auto&&... a) { weft::ifftn(a...); });
  check_placements<double, Complex>(false, true, 1e-14, [](auto&&... a) { weft::rfftn(a...); });
  check_placements<Single, float>(true, true, 1e-5, [](auto&&... a) { weft::irfftn(a...); });
}

TEST_CASE("a transform's output may be its input or overlap it") {
  const Table values = random_table({6, 6}, true);
  const weft::View<Complex**> block("block", 7, 7);
  const auto in = weft::subview(block, weft::pair(0, 6), weft::pair(0, 6));
  const auto shifted = weft::subview(block, weft::pair(1, 7), weft::pair(1, 7));
  const weft::View<Complex**> square("square", 6, 6);
  const Table wanted = reference(values, {0, 1}, {6, 6}, true, false);

  weft::ifft2(filled(in, values), in);
  CHECK(distance(table_of(in), wanted) < 1e-14);
  weft::ifft2(filled(square, values), square);
  CHECK(distance(table_of(square), wanted) < 1e-14);
  weft::ifft2(filled(in, values), shifted);
  CHECK(distance(table_of(shifted), wanted) < 1e-14);
  weft::ifft2(filled(square, values), weft::transpose(square));
  CHECK(distance(table_of(weft::transpose(square)), wanted) < 1e-14);
  weft::ifft2(filled(in, values), block, {.s = {7, 7}});
  CHECK(distance(table_of(block), reference(values, {0, 1}, {7, 7}, true, false)) < 1e-14);
}

TEST_CASE("an input may repeat its elements with a stride of zero") {
  const Table row = random_table({5}, true);
  const auto data = filled(weft::View<Complex*>("row", 5), row);
  const weft::View<Complex**, weft::LayoutStride> rows(data.data(), weft::LayoutStride(3, 0, 5, 1));
  CHECK(distance(table_of(weft::fft2(rows)),
                 reference(table_of(weft::eval(rows)), {0, 1}, {3, 5}, false, false)) < 1e-14);
}

TEMPLATE_TEST_CASE("a transform's result is in its input's memory", "", weft::SharedSpace,
                   weft::SharedHostPinnedSpace) {
  const Table values = random_table({3, 8}, false);
  const auto signal = filled(weft::View<double**, TestType>("signal", 3, 8), values);
  const auto spectrum = weft::rfft2(signal);
  STATIC_REQUIRE(std::is_same_v<typename decltype(spectrum)::memory_space, TestType>);
  CHECK(distance(table_of(spectrum), reference(values, {0, 1}, {3, 8}, false, true)) < 1e-14);
  const std::vector<double> again = test::read_in_place<TestType>(weft::irfft2(spectrum));
  Table found({3, 8});
  found.values.assign(again.begin(), again.end());
  CHECK(distance(found, values) < 1e-14);
}

// What a GPU's library is given, seen from the host.
TEST_CASE("a GPU transforms the default layout in two launches with no copy") {
  using namespace weft::detail;  // NOLINT(google-build-using-namespace)
  const FftProblem problem{FftKind::real_to_complex, false, 3, 0b111, 2, {4, 5, 6}};
  const std::vector<FftPass> passes = fft_passes(problem, {0, 1, 2});
  REQUIRE(passes.size() == 2);
  CHECK(passes[0].batch == FftBatch{FftKind::real_to_complex, false, 1, {6}, 20, 20});
  CHECK(passes[1].batch == FftBatch{FftKind::forward, false, 2, {5, 4}, 1, 4});
  CHECK(passes[0].repeats * passes[1].repeats == 1);
}

TEST_CASE("a GPU's library gets a Hermitian spectrum that has the same inverse") {
  using namespace weft::detail;  // NOLINT(google-build-using-namespace)
  const Index n = GENERATE(1, 4, 5);
  const Index m = n / 2 + 1;
  const Table values = random_table({2, 4, m}, true);
  const auto data = filled(weft::View<Complex***, weft::HostSpace>("spectrum", 2, 4, m), values);
  const FftProblem problem{FftKind::complex_to_real, false, 3, 0b110, 2, {2, 4, n}, {4 * m, m, 1}};
  const MakeHermitian<double> job(problem, {2, 1, 0}, data.data());
  for (Index point = 0; point < job.count; ++point) job(point);
  const Table signal = reference(values, {1, 2}, {4, n}, true, true);
  CHECK(distance(table_of(data), reference(signal, {1, 2}, {4, n}, false, true)) < 1e-14);
}

}  // namespace
}  // namespace fft_test
