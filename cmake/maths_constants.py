"""Derives the polynomials and tables of weft's maths functions. Needs mpmath.

python3 cmake/maths_constants.py | clang-format-19 > include/weft/base/maths/constants.hpp
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeAlias

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Real: TypeAlias = Any
Function: TypeAlias = Callable[[Real], Real]


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    digits: int
    exponent_bits: int
    quotient_bits: int  # of the largest multiple of pi that the short reduction subtracts
    erf_limit: int  # from here on, erf rounds to 1
    terms: dict[str, int]

    def rounded(self, x: Real, digits: int = 0) -> Real:
        with mp.workprec(digits or self.digits):
            return +x

    def literal(self, x: Real) -> str:
        mantissa, exponent = float(self.rounded(x)).hex().split("p")
        return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"

    def literals(self, numbers: Iterable[Real]) -> str:
        return ", ".join(self.literal(x) for x in numbers)


FORMATS = (
    Format("float", "F", 24, 8, 12, 4, {"exp": 5, "log": 4, "pow": 4, "sin": 5, "erf": 7, "erfc": 8}),
    Format("double", "", 53, 11, 23, 6, {"exp": 10, "log": 9, "pow": 10, "sin": 8, "erf": 12, "erfc": 18}),
)


def on_grid(x: Real, bits: int) -> Real:
    """The nearest multiple of 2^-bits."""
    return mp.ldexp(mp.nint(mp.ldexp(x, bits)), -bits)


def remez(xs: list[Real], ys: list[Real], weights: list[Real], powers: range) -> list[Real]:
    """The coefficients of these powers that give the least maximum of weighted error."""
    count = len(powers) + 1
    nodes = [(2 * i + 1) * len(xs) // (2 * count) for i in range(count)]
    best: tuple[Real, list[Real]] = (mp.inf, [])
    for _ in range(10):
        rows = [[xs[i] ** p for p in powers] + [(-1) ** k / weights[i]] for k, i in enumerate(nodes)]
        *found, level = mp.lu_solve(rows, [ys[i] for i in nodes])
        errors = [
            w * (y - x ** powers[0] * mp.polyval(found[::-1], x)) for x, y, w in zip(xs, ys, weights, strict=True)
        ]
        best = min(best, (max(map(abs, errors)), found))
        if best[0] < 1.01 * abs(level):
            break
        runs = groupby(enumerate(errors), lambda point: point[1] > 0)
        nodes = [max(run, key=lambda point: abs(point[1]))[0] for _, run in runs]
        while len(nodes) > count:
            nodes.pop(0 if abs(errors[nodes[0]]) < abs(errors[nodes[-1]]) else -1)
    return best[1]


def polynomial(form: Format, name: str, f: Function, weight: Function, low: Real, high: Real) -> str:
    """Fits f. Where no x is negative, each coefficient is rounded before the later ones are fitted again."""
    points, terms = 400, form.terms[name]
    xs = [low + (high - low) * (1 - mp.cospi((i + mp.mpf(0.5)) / points)) / 2 for i in range(points)]
    ys, weights = [f(x) for x in xs], [weight(x) for x in xs]
    found: list[Real] = []
    while len(found) < terms:
        fitted = remez(xs, ys, weights, range(len(found), terms))
        for c in fitted if low < 0 else fitted[:1]:
            ys = [y - form.rounded(c) * x ** len(found) for x, y in zip(xs, ys, strict=True)]
            found.append(form.rounded(c))
    error = max(abs(y * w) for y, w in zip(ys, weights, strict=True))
    return (
        f"\n// On [{float(low):.3g}, {float(high):.3g}]. It adds a relative error of 2^{float(mp.log(error, 2)):.1f}.\n"
        f"WEFT_FORCE_INLINE static Array<{form.name}, {terms}> {name}_series() "
        f"{{ return {{{form.literals(found)}}}; }}\n"
    )


def table(form: Format, name: str, numbers: list[Real]) -> str:
    return (
        f"\nWEFT_FORCE_INLINE static const Entry<{form.name}>* {name}() {{\n"
        f"alignas(64) static constexpr Entry<{form.name}> table[] = {{{form.literals(numbers)}}};\nreturn table; }}\n"
    )


def log_intervals() -> list[tuple[Real, Real, Real]]:
    """For each of 16 intervals of m, a number c so short that r = m c - 1 is exact, and the range of r."""
    edges = [1 + mp.mpf(i - 9.5) / (32 if i < 10 else 16) for i in range(17)]
    intervals = []
    for low, high in zip(edges, edges[1:], strict=False):
        exact = []
        for bits in range(7):
            c = on_grid(2 / (low + high), bits)
            size = max(1 - low * c, high * c - 1)
            if size * 2**bits <= (1 if low < 1 else 2):
                exact.append((size, c))
        c = 1 if low < 1 < high else min(exact)[1]
        intervals.append((c, low * c - 1, high * c - 1))
    return intervals


def constants(form: Format) -> str:
    grid = form.digits - form.exponent_bits
    pi_1 = form.rounded(mp.pi)
    pi_2 = form.rounded(mp.pi - pi_1, form.digits - form.quotient_bits - 1)
    numbers = {
        "ln2_high": on_grid(mp.ln2, grid),
        "ln2_low": mp.ln2 - on_grid(mp.ln2, grid),
        "pi_high": pi_1,
        "pi_middle": pi_2,
        "pi_low": mp.pi - pi_1 - pi_2,
        "short_reduction_limit": 3 * 2**form.quotient_bits,
        "erf_limit": form.erf_limit,
    }
    text = f"template <> struct Constants<{form.name}> {{\n"
    text += "".join(f"static constexpr {form.name} {k} = {form.literal(mp.mpf(x))};\n" for k, x in numbers.items())

    half = mp.ln2 / 2 + 0.0001
    text += polynomial(form, "exp", lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.exp(r), -half, half)

    inverses, lows, highs = zip(*log_intervals(), strict=True)
    ends = min(lows), max(highs)
    text += polynomial(form, "log", lambda r: (mp.log1p(r) - r) / r**2, abs, *ends)
    text += polynomial(form, "pow", lambda r: (mp.log1p(r) - r + r**2 / 2) / r**3, lambda r: r**2, *ends)
    logs = [-mp.log(c) for c in inverses]
    text += table(form, "inverses", [mp.mpf(c) for c in inverses])
    text += table(form, "logs_high", [on_grid(x, grid) for x in logs])
    text += table(form, "logs_low", [x - on_grid(x, grid) for x in logs])

    def sinc(z: Real) -> Real:
        return mp.sinc(mp.sqrt(z))

    def erf_ratio(z: Real) -> Real:
        return mp.erf(mp.sqrt(z)) / mp.sqrt(z)

    def erfc_ratio(t: Real) -> Real:
        return mp.erfc(1 + t) / mp.erf(1 + t)

    text += polynomial(form, "sin", lambda z: (sinc(z) - 1) / z + 0.125, lambda z: z / sinc(z), 0, 2.475)
    text += polynomial(form, "erf", lambda z: erf_ratio(z) - 1, lambda z: 1 / erf_ratio(z), 0, 1)
    text += polynomial(form, "erfc", lambda t: mp.log(mp.erfc(1 + t)), erfc_ratio, 0, form.erf_limit - 1)
    return text + "};\n"


def inverse_pi() -> str:
    numbers = []
    with mp.workprec(1400):
        for row in range(-1, 31):
            rest = mp.ldexp(1 / mp.pi, 32 * row)
            rest -= on_grid(rest, -1)
            for part in range(1, 5):
                numbers.append(on_grid(rest, 52 * part))
                rest -= numbers[-1]
    return table(FORMATS[1], "inverse_pi", numbers).replace("static const ", "const ")


def main() -> None:
    mp.prec = 300
    print(
        "// The polynomials and tables of the maths functions. cmake/maths_constants.py writes this file.\n"
        '#pragma once\n\n#include "weft/base/maths/pack.hpp"\n\nnamespace WEFT_NAMESPACE::detail::maths {\n\n'
        "// A series is a minimax polynomial, from its constant term up.\n"
        "template <class T> struct Constants;\n\n// NOLINTBEGIN(modernize-use-std-numbers)"
    )
    for form in FORMATS:
        print(constants(form))
    print("// Row j + 1 is 2^(32 j) / π modulo 2, in four parts of 52 bits." + inverse_pi())
    print("// NOLINTEND(modernize-use-std-numbers)\n\n}  // namespace WEFT_NAMESPACE::detail::maths")


if __name__ == "__main__":
    main()
