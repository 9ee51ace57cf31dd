// The roots and vectors of a diagonal matrix with a change of rank one.
//
// The roots solve 1 + Σ z² / (p - x) = 0 over the poles p, which are eigenvalues or the squares of singular
// values. A root is kept as its offset from the nearest pole, so that its distance to each is accurate.
#pragma once

#include <cmath>
#include <limits>

#include "weft/kernels/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

struct Pole {
  double value;
  double z;
};

struct SecularRoot {
  double origin;  // the value of the nearest pole
  double offset;
};

// The poles rise strictly, and no z is zero. With `Squares` the first pole is zero.
template <bool Squares>
struct SecularEquation {
  const Pole* poles;
  int count;

  // Under -ffast-math, a compiler would add a root's offset to its origin first, and lose it.
  WEFT_FORCE_INLINE static double gap(double value, double from) {
    return Squares ? kept_in_order(kept_in_order(value - from) * (value + from))
                   : kept_in_order(value - from);
  }

  WEFT_FORCE_INLINE double distance(int j, const SecularRoot& root) const {
    return gap(poles[j].value, root.origin) - root.offset;
  }

  WEFT_FORCE_INLINE static double value_of(const SecularRoot& root) {
    return Squares ? std::sqrt(root.origin * root.origin + root.offset) : root.origin + root.offset;
  }

  // Each step solves a model with the two poles beside the root, which take over the other poles' slopes
  // (Li's "middle way"). A step that would leave the bracket bisects it.
  WEFT_FUNCTION SecularRoot root(int i) const {
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    constexpr int most_steps = 400;
    if (count == 1) return {poles[0].value, weight(0)};
    const bool is_last = i == count - 1;
    const int left = is_last ? i - 1 : i;
    const int right = left + 1;
    double reach = 0;
    for (int j = 0; is_last && j < count; ++j) reach += weight(j);
    SecularRoot x{poles[i].value, is_last ? reach : gap(poles[right].value, poles[left].value) / 2};
    double low = 0;
    double high = 2 * x.offset;
    bool from_right = is_last;
    bool keeps_origin_weight = false;
    double before = 0;
    for (int step = 0; step < most_steps; ++step) {
      const Sums below = sums(0, left, 1, x);
      const Sums above = sums(count - 1, count - 1 - right, -1, x);
      const double to_left = distance(left, x);
      const double to_right = distance(right, x);
      const double left_term = weight(left) / to_left;
      const double right_term = weight(right) / to_right;
      const double rest = 1 + below.value + above.value;
      const double f = rest + left_term + right_term;
      if (std::abs(f) <= 2 * epsilon * (1 - below.value + above.value - left_term + std::abs(right_term)))
        break;
      (f < 0 ? low : high) = x.offset;
      if (step == 0 && f < 0 && !is_last) {
        x = {poles[right].value, -x.offset};
        low = x.offset;
        high = 0;
        from_right = true;
      }
      if (step > 1 && f * before > 0 && std::abs(f) > std::abs(before) / 10)
        keeps_origin_weight = !keeps_origin_weight;
      before = f;

      const double slope = step == 0 ? 0 : below.slope + above.slope;
      const double left_slope = step == 0 ? 0 : !keeps_origin_weight ? below.slope : from_right ? slope : 0;
      const double right_slope = step == 0 ? 0 : !keeps_origin_weight ? above.slope : from_right ? 0 : slope;
      const double left_weight = weight(left) + left_slope * to_left * to_left;
      const double right_weight = weight(right) + right_slope * to_right * to_right;
      const double next =
          model_root(rest - left_slope * to_left - right_slope * to_right,
                     from_right ? right_weight : left_weight, from_right ? left_weight : right_weight,
                     gap(poles[from_right ? left : right].value, x.origin), is_last);
      const double least_change = 2 * epsilon * std::abs(x.offset);
      if ((step > 0 && std::abs(next - x.offset) <= least_change) || high - low <= least_change) break;
      x.offset = next > low && next < high ? next : (low + high) / 2;
    }
    return x;
  }

  // The z for which the computed roots are exact. Vectors made from it are orthogonal (Gu and Eisenstat).
  WEFT_FUNCTION double exact_z(int j, const SecularRoot* roots) const {
    double product = -distance(j, roots[count - 1]);
    WEFT_UNROLL_BY(4)
    for (int i = 0; i < count - 1; ++i)
      product *= distance(j, roots[i]) / gap(poles[j].value, poles[i < j ? i : i + 1].value);
    return std::copysign(std::sqrt(product), poles[j].z);
  }

 private:
  struct Sums {
    double value = 0;
    double slope = 0;
  };

  WEFT_FORCE_INLINE double weight(int j) const { return poles[j].z * poles[j].z; }

  // From the farthest pole on, so that the small terms come first.
  WEFT_FORCE_INLINE Sums sums(int first, int terms, int direction, const SecularRoot& x) const {
    Sums total;
    WEFT_UNROLL_BY(4)
    for (int k = 0; k < terms; ++k) {
      const int j = first + k * direction;
      const double ratio = poles[j].z / distance(j, x);
      total.value += poles[j].z * ratio;
      total.slope += ratio * ratio;
    }
    return total;
  }

  // The root of c - near / x + far / (gap - x) that lies between its poles, or else above both. If there is
  // none, it is 0.
  WEFT_FORCE_INLINE static double model_root(double c, double near, double far, double gap, bool is_above) {
    const double b = c * gap + near + far;
    const double difference = c * gap - near + far;
    const double root = std::sqrt(difference * difference + 4 * near * far);
    if (is_above) return c <= 0 ? 0 : b > 0 ? (b + root) / (2 * c) : 2 * near * gap / (b - root);
    return b > 0 ? 2 * near * gap / (b + root) : (b - root) / (2 * c);
  }
};

}  // namespace WEFT_NAMESPACE::detail
