// The layout study: what the layouts of A and B do to the plain GEMM, and to the tuned one.
#include <algorithm>

#include "sections.hpp"
#include "support/data.hpp"
#include "support/report.hpp"
#include "support/vendor.hpp"
#include "weft/blas.hpp"

namespace bench {
namespace {

using Result = weft::View<double**>;

// One parallel iteration for each element of C.
template <class A, class B>
void plain_gemm(const A& a, const B& b, const Result& c) {
  const Index depth = a.extent_int(1);
  weft::parallel_for(
      "plain gemm", weft::MDRangePolicy({0, 0}, {c.extent(0), c.extent(1)}), WEFT_LAMBDA(Index i, Index j) {
        double sum = 0;
        for (Index k = 0; k < depth; ++k) sum += a(i, k) * b(k, j);
        c(i, j) = sum;
      });
}

struct Pairs {
  std::vector<std::string> names;
  std::vector<std::function<void()>> plain;
  std::vector<std::function<void()>> tuned;
};

template <class ALayout, class BLayout>
void add_pair(Pairs& pairs, int n, int lead) {
  const std::string name = text("A ", layout_name<ALayout>, ", B ", layout_name<BLayout>);
  const auto a =
      with_noise(weft::View<double**, ALayout>("a", ALayout(n, n).with_leading_dimension(lead)), 1);
  const auto b =
      with_noise(weft::View<double**, BLayout>("b", BLayout(n, n).with_leading_dimension(lead)), 2);
  const Result c("c", n, n);
  pairs.names.push_back(name);
  pairs.plain.emplace_back([=] { plain_gemm(a, b, c); });
  pairs.tuned.emplace_back([=] { weft::blas::gemm(1, a, b, 0, c); });

  const weft::View<double**, weft::LayoutLeft> by_columns("by columns", n, n);
  vendor_gemm<double>(n, n, n, a, b, by_columns.data());
  const Result theirs("theirs", n, n);
  weft::deep_copy(theirs, by_columns);
  for (const auto& run : {pairs.plain.back(), pairs.tuned.back()}) {
    weft::deep_copy(c, 0.0);
    run();
    require_close(name, c, theirs, product_tolerance<double>(n));
  }
}

void study_size(const char* title, int n, int lead) {
  Pairs pairs;
  add_pair<weft::LayoutLeft, weft::LayoutLeft>(pairs, n, lead);
  add_pair<weft::LayoutLeft, weft::LayoutRight>(pairs, n, lead);
  add_pair<weft::LayoutRight, weft::LayoutLeft>(pairs, n, lead);
  add_pair<weft::LayoutRight, weft::LayoutRight>(pairs, n, lead);
  const std::vector<Timing> plain = measure(pairs.plain, wait);
  const std::vector<Timing> tuned = measure(pairs.tuned, wait);
  const auto over_best = [](const std::vector<Timing>& all, std::size_t pair) {
    return all[pair].seconds / std::ranges::min(all, {}, &Timing::seconds).seconds;
  };
  for (std::size_t pair = 0; pair < plain.size(); ++pair) {
    std::printf("%-14s %-18s %10.3f %10.2f %12.3f %10.2f %13.1f\n", pair == 0 ? title : "",
                pairs.names[pair].c_str(), plain[pair].seconds * 1e3, over_best(plain, pair),
                tuned[pair].seconds * 1e3, over_best(tuned, pair), plain[pair].seconds / tuned[pair].seconds);
  }
  static_cast<void>(std::fflush(stdout));
}

}  // namespace

void layout_study() {
  std::printf("\nThe layout study: double GEMM, with C in Layout%s\n%-33s %10s %10s %12s %10s %13s\n",
              layout_name<Result::array_layout>, "", "plain, ms", "over best", "tuned, ms", "over best",
              "plain / tuned");
  study_size("1024", 1024, 1024);
  study_size("1000", 1000, 1000);
  study_size("1024 in 1032", 1024, 1032);
}

}  // namespace bench
