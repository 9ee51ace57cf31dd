// The table that WEFT_PROFILE=1 prints.
#include <sstream>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/views.hpp"
#include "weft/blas.hpp"

namespace {

// The count of calls in the row of this label, or 0.
int calls_of(const std::string& output, const std::string& label) {
  const std::size_t end = output.find("  " + label + "\n");
  if (end == std::string::npos) return 0;
  std::istringstream row(output.substr(output.rfind('\n', end)));
  double milliseconds = 0;
  int calls = 0;
  row >> milliseconds >> calls;
  return calls;
}

}  // namespace

TEST_CASE("child: some kernels", "[.]") {
  const weft::View<double*> x("x", 1000);
  for (int turn = 0; turn < 3; ++turn) {
    const weft::View<double*> y("y", 1000);
    weft::parallel_for("100%s \"fill\"", 1000, WEFT_LAMBDA(int i) { y(i) = i; });
    if (turn > 0) weft::blas::axpy(1, y, x);
  }
  double sum = 0;
  weft::parallel_reduce("total", 1000, WEFT_LAMBDA(int i, double& s) { s += x(i); }, sum);
  CHECK(sum == 999'000);
}

TEST_CASE("a profile counts each kernel's calls and the peak memory only when asked", "[child]") {
  const test::Child on = test::run_child("child: some kernels", "WEFT_PROFILE=1");
  CHECK(on.passed());
  CHECK(calls_of(on.output, "100%s \"fill\"") == 3);
  CHECK(calls_of(on.output, "axpy") == 2);
  CHECK(calls_of(on.output, "total") == 1);
  CHECK_THAT(on.output,
             ContainsSubstring(test::on_gpu ? " 16000 bytes on the GPU" : " 16000 bytes on the host"));
  CHECK_THAT(test::run_child("child: some kernels", "WEFT_PROFILE=0").output,
             !ContainsSubstring("weft profile"));
}
