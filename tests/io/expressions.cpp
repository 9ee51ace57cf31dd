// The element functions of array expressions against NumPy's, over all pairs of types and their extreme
// values.
#include <cstdio>
#include <limits>
#include <random>

#include "io/folder.hpp"
#include "weft/array/operators.hpp"

#ifdef WEFT_NUMPY_JUDGE
namespace {

namespace rules = weft::detail::elementwise;

// A number as numpy_judge.py reads it: its type, and its exact value.
template <class T>
[[gnu::noinline]] void print(std::FILE* file, T x) {
  if constexpr (std::is_floating_point_v<T>) {
    static_cast<void>(std::fprintf(file, " f%zu:%a", sizeof x, static_cast<double>(x)));
  } else if constexpr (std::is_signed_v<T>) {
    static_cast<void>(std::fprintf(file, " i%zu:%lld", sizeof x, static_cast<long long>(x)));
  } else {
    static_cast<void>(std::fprintf(file, " %c%zu:%llu", std::is_same_v<T, bool> ? 'b' : 'u', sizeof x,
                                   static_cast<unsigned long long>(x)));
  }
}

template <class T>
[[gnu::noinline]] weft::Array<T, 8> extremes() {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(sizeof(T));
  if constexpr (std::is_floating_point_v<T>) {
    return {
        Limits::lowest(), Limits::max(), Limits::denorm_min(), -T{0}, Limits::infinity(), Limits::quiet_NaN(),
        T{-2.5},          T{0x1p31}};
  } else {
    return {Limits::lowest(),  Limits::max(),           T{0}, T{1}, static_cast<T>(-1), static_cast<T>(-7),
            static_cast<T>(3), static_cast<T>(random())};
  }
}

// One line for each pair of values, in the order of OPERATIONS in numpy_judge.py.
template <class A, class B>
void print_pairs(std::FILE* file) {
  for (const A a : extremes<A>()) {
    for (const B b : extremes<B>()) {
      const auto print_all = [file](auto... numbers) { (print(file, numbers), ...); };
      print_all(a, b, rules::Plus{}(a, b), rules::Minus{}(a, b), rules::Times{}(a, b), rules::Over{}(a, b),
                rules::Less{}(a, b), rules::AtLeast{}(a, b), rules::Equal{}(a, b), rules::Lesser{}(a, b),
                rules::Larger{}(a, b), rules::Choose{}(true, a, b), rules::Choose{}(false, a, b),
                rules::Negative{}(a), rules::Of_abs{}(a));
      if constexpr (std::is_integral_v<A> && std::is_integral_v<B>)
        print_all(rules::Remainder{}(a, b), rules::BitAnd{}(a, b), rules::BitXor{}(a, b));
      static_cast<void>(std::fputc('\n', file));
    }
  }
}

template <class... T>
struct Types {
  template <class A>
  static void print_with(std::FILE* file) {
    (print_pairs<A, T>(file), ...);
  }

  static void print_all_pairs(std::FILE* file) { (print_with<T>(file), ...); }
};

}  // namespace

TEST_CASE("array operations agree with NumPy for all pairs of types, apart from the documented differences") {
  const test::Folder folder;
  std::FILE* const file = std::fopen((folder / "results.txt").c_str(), "w");
  REQUIRE(file != nullptr);
  Types<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
        std::int64_t, std::uint64_t, float, double>::print_all_pairs(file);
  REQUIRE(std::fclose(file) == 0);
  // NOLINTNEXTLINE(bugprone-command-processor)
  CHECK(std::system((WEFT_NUMPY_JUDGE " expressions '" + folder / "'").c_str()) == 0);
}
#endif
