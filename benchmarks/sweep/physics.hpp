// The arithmetic of the typical kernels, which weft's side and the hand-written one share.
#pragma once

#include <cmath>

#include "weft/core.hpp"

namespace bench::sweep {

/// A gas's density, three momenta and energy, and what follows from them along the first momentum.
template <class T>
struct Gas {
  T flux[5];
  T speed, sound;

  WEFT_FORCE_INLINE explicit Gas(const T (&u)[5]) {
    const T volume = 1 / u[0];
    const T pressure = T(0.4) * (u[4] - volume * (u[1] * u[1] + u[2] * u[2] + u[3] * u[3]) / 2);
    speed = u[1] * volume;
    sound = std::sqrt(T(1.4) * pressure * volume);
    for (int c = 0; c < 5; ++c) flux[c] = speed * u[c];
    flux[1] += pressure;
    flux[4] += speed * pressure;
  }
};

/// The flux of Harten, Lax and van Leer between two states.
template <class T>
WEFT_FORCE_INLINE void hll_flux(const T (&left)[5], const T (&right)[5], T (&flux)[5]) {
  const auto lesser = [](T a, T b) { return a < b ? a : b; };
  const Gas<T> l(left);
  const Gas<T> r(right);
  const T low = lesser(lesser(l.speed - l.sound, r.speed - r.sound), 0);
  const T high = -lesser(lesser(-l.speed - l.sound, -r.speed - r.sound), 0);
  const T scale = 1 / (high - low);
  for (int c = 0; c < 5; ++c)
    flux[c] = scale * (high * l.flux[c] - low * r.flux[c] + low * high * (right[c] - left[c]));
}

/// The velocities of the D2Q9 lattice.
WEFT_FORCE_INLINE constexpr int velocity_x(int q) { return q % 3 - 1; }
WEFT_FORCE_INLINE constexpr int velocity_y(int q) { return q / 3 - 1; }

/// Relaxes a site's populations towards equilibrium, by the BGK rule.
template <class T>
WEFT_FORCE_INLINE void collide(T (&f)[9]) {
  const T density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  const T ux = (f[2] + f[5] + f[8] - f[0] - f[3] - f[6]) / density;
  const T uy = (f[6] + f[7] + f[8] - f[0] - f[1] - f[2]) / density;
  const T rest = 1 - T(1.5) * (ux * ux + uy * uy);
  for (int q = 0; q < 9; ++q) {
    const T weight = T(4.0 / 9) * (velocity_x(q) == 0 ? 1 : T(0.25)) * (velocity_y(q) == 0 ? 1 : T(0.25));
    const T along = static_cast<T>(velocity_x(q)) * ux + static_cast<T>(velocity_y(q)) * uy;
    f[q] += T(1.2) * (weight * density * (rest + along * (3 + T(4.5) * along)) - f[q]);
  }
}

/// The cell of a coordinate, and the shares of that cell's two ends in a cloud-in-cell deposit.
template <class T>
struct Cloud {
  int cell;
  T share[2];

  WEFT_FORCE_INLINE explicit Cloud(T x)
      : cell(static_cast<int>(x)), share{static_cast<T>(cell + 1) - x, x - static_cast<T>(cell)} {}
};

}  // namespace bench::sweep
