// The textbook loops. An array is a view of any layout, or anything else that is indexed like one.
#pragma once

#include "weft/core.hpp"

namespace study {

using weft::Index;

inline constexpr double alpha = 0.375;

/// c = a b: one element for each iteration of a box, or one row for each of a range.
template <class A, class B, class C>
struct PlainGemm {
  A a;
  B b;
  C c;
  Index n;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const {
    typename C::value_type sum = 0;
    for (Index k = 0; k < n; ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  }

  WEFT_FORCE_INLINE void operator()(Index i) const {
    for (Index j = 0; j < n; ++j) (*this)(i, j);
  }
};

/// y = a x: one row for each iteration of a range. Over a box, each element of `a` adds its term to y.
template <class A, class V>
struct PlainGemv {
  A a;
  V x;
  V y;
  Index n;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const { weft::atomic_add(&y(i), a(i, j) * x(j)); }

  WEFT_FORCE_INLINE void operator()(Index i) const {
    double sum = 0;
    for (Index j = 0; j < n; ++j) sum += a(i, j) * x(j);
    y(i) = sum;
  }
};

/// y += alpha x, in any rank.
template <class X, class Y>
struct PlainAxpy {
  X x;
  Y y;

  template <class... I>
  WEFT_FORCE_INLINE void operator()(I... i) const {
    y(i...) += alpha * x(i...);
  }
};

/// Gives each iteration a whole row of a kernel that takes one element.
template <class Kernel>
struct WholeRows {
  Kernel kernel;
  Index n;

  WEFT_FORCE_INLINE void operator()(Index i) const {
    for (Index j = 0; j < n; ++j) kernel(i, j);
  }
};

}  // namespace study
