// A planted bug and its correct twin, as one test case.
#pragma once

#include <cstdlib>
#include <initializer_list>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/views.hpp"

namespace test {

/// Runs program(false) here, where a false alarm would abort. Then runs this test case again in a child,
/// where it calls program(true) and must abort with a report that holds all these pieces.
inline void check_planted(void (*program)(bool planted), std::initializer_list<const char*> pieces) {
  if (std::getenv("WEFT_TEST_PLANTED") != nullptr) return program(true);
  program(false);
  const Child child = run_child(Catch::getResultCapture().getCurrentTestName(), "WEFT_TEST_PLANTED=1");
  CHECK(child.aborted());
  const std::string report = child.output.substr(0, child.output.find("\n\n"));
  for (const char* piece : pieces) CHECK_THAT(report, ContainsSubstring(piece));
}

/// 0, 1, 2 and so on.
template <class T = double>
weft::View<T*> counting(const char* label, weft::Index n) {
  const weft::View<T*> view(label, n);
  weft::parallel_for(n, [=](weft::Index i) { view(i) = static_cast<T>(i); });
  return view;
}

template <class T>
weft::View<T*> unwritten(const char* label, weft::Index n) {
  return weft::View<T*>(weft::view_alloc(label, weft::WithoutInitializing), n);
}

}  // namespace test

// The body that follows has `bug`, which is true in the child alone. The arguments are pieces of its report.
#define PLANTED_AS(function, name, ...)                                        \
  static void function(bool bug);                                              \
  TEST_CASE(name, "[child]") { test::check_planted(function, {__VA_ARGS__}); } \
  static void function(bool bug)
#define PLANTED(name, ...) PLANTED_AS(INTERNAL_CATCH_UNIQUE_NAME(planted_), name, __VA_ARGS__)
