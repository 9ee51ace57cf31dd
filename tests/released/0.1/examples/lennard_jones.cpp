// A periodic Lennard-Jones liquid, in reduced units, by velocity Verlet with neighbour lists.
//
// Binning is repeatable and each atom sums its own forces, so under WEFT_STRICT_FP every back end follows the
// same trajectory.
#include <cstdio>
#include <weft/sort.hpp>
#include <weft/weft.hpp>

namespace {

using weft::Index;
using Vectors = weft::View<double* [3]>;
using Vector = weft::Array<double, 3>;

constexpr int lattice = 7;  // face-centred cubic cells along each edge
constexpr Index atoms = Index{4} * lattice * lattice * lattice;
constexpr double spacing = 1.68;
constexpr double edge = lattice * spacing;
constexpr double cutoff = 2.5;
constexpr double skin = 0.4;
constexpr int cells = static_cast<int>(edge / (cutoff + skin));
constexpr double time_step = 0.002;
static_assert(cells >= 3, "or a cell would be its own neighbour");

// From atom j's nearest image to atom i.
WEFT_FUNCTION double separation(const Vectors& x, Index i, Index j, Vector& d) {
  for (int a = 0; a < 3; ++a) {
    d[a] = x(i, a) - x(j, a);
    d[a] -= d[a] > edge / 2 ? edge : d[a] < -edge / 2 ? -edge : 0;
  }
  return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

WEFT_FUNCTION double potential(double r2) {
  const double sixth = 1 / (r2 * r2 * r2);
  return 4 * sixth * (sixth - 1);
}

// Calls visit(j) for each atom j near atom i, in an order that depends only on the positions.
struct Search {
  Vectors x;
  weft::View<int*> cell;
  weft::Bins<> bins;

  template <class Visit>
  WEFT_FUNCTION void operator()(Index i, const Visit& visit) const {
    for (int shift = 0; shift < 27; ++shift) {
      int near = 0;
      for (int unit = 1, digit = 1; digit < 27; unit *= cells, digit *= 3) {
        near += unit * ((cell(i) / unit + shift / digit % 3 + cells - 1) % cells);
      }
      for (Index place = bins.offsets(near); place < bins.offsets(near + 1); ++place) {
        const Index j = bins.permutation(place);
        Vector d;
        if (j != i && separation(x, i, j, d) < (cutoff + skin) * (cutoff + skin)) visit(j);
      }
    }
  }
};

struct Neighbours {
  weft::View<Index*> first;
  weft::View<int*> list;
  Vectors listed_at;
};

Neighbours find_neighbours(const Vectors& x) {
  Neighbours found{weft::View<Index*>("first", atoms + 1), {}, Vectors("listed at", atoms)};
  const weft::View<int*> cell("cell", atoms);
  weft::parallel_for(
      "wrap", atoms, WEFT_LAMBDA(Index i) {
        for (int a = 0; a < 3; ++a) {
          x(i, a) -= edge * weft::floor(x(i, a) / edge);
          found.listed_at(i, a) = x(i, a);
          cell(i) = cell(i) * cells + weft::min(static_cast<int>(x(i, a) / edge * cells), cells - 1);
        }
      });
  const Search search{x, cell, weft::bin_by_key(cell, cells * cells * cells)};
  Index total = 0;
  weft::parallel_scan(
      "count", atoms,
      WEFT_LAMBDA(Index i, Index & count, bool final) {
        search(i, [&](Index) { ++count; });
        if (final) found.first(i + 1) = count;
      },
      total);
  found.list = weft::View<int*>("list", total);
  weft::parallel_for(
      "list", atoms, WEFT_LAMBDA(Index i) {
        Index place = found.first(i);
        search(i, [&](Index j) { found.list(place++) = static_cast<int>(j); });
      });
  return found;
}

// Sets the forces, kicks the velocities by them for `kick`, and returns the total energy.
double find_forces(const Vectors& x, const Vectors& v, const Vectors& force, const Neighbours& neighbours,
                   double kick) {
  double energy = 0;
  weft::parallel_reduce(
      "forces", atoms,
      WEFT_LAMBDA(Index i, double& sum) {
        Vector f{};
        for (Index place = neighbours.first(i); place < neighbours.first(i + 1); ++place) {
          Vector d;
          const double r2 = separation(x, i, neighbours.list(place), d);
          if (r2 >= cutoff * cutoff) continue;
          const double sixth = 1 / (r2 * r2 * r2);
          for (int a = 0; a < 3; ++a) f[a] += 24 * sixth * (2 * sixth - 1) / r2 * d[a];
          sum += (potential(r2) - potential(cutoff * cutoff)) / 2;
        }
        for (int a = 0; a < 3; ++a) {
          force(i, a) = f[a];
          v(i, a) += kick * f[a];
          sum += v(i, a) * v(i, a) / 2;
        }
      },
      energy);
  return energy;
}

}  // namespace

int main() {
  const Vectors x("x", atoms);
  const Vectors v("v", atoms);
  const Vectors force("force", atoms);
  weft::parallel_for(
      "lattice", atoms, WEFT_LAMBDA(Index i) {
        for (Index a = 0, site = i / 4; a < 3; ++a, site /= lattice) {
          x(i, a) = spacing * (static_cast<double>(site % lattice) + (i % 4 != 3 && i % 4 != a ? 0.5 : 0));
        }
      });
  weft::fill_normal(v, 2);

  Neighbours neighbours = find_neighbours(x);
  const double start = find_forces(x, v, force, neighbours, 0);
  double worst = 0;
  int lists = 1;
  for (int step = 1; step <= 300; ++step) {
    double furthest = 0;
    weft::parallel_reduce(
        "drift", atoms,
        WEFT_LAMBDA(Index i, double& most) {
          double moved = 0;
          for (int a = 0; a < 3; ++a) {
            v(i, a) += time_step / 2 * force(i, a);
            x(i, a) += time_step * v(i, a);
            moved += (x(i, a) - neighbours.listed_at(i, a)) * (x(i, a) - neighbours.listed_at(i, a));
          }
          most = weft::max(most, moved);
        },
        weft::Max(furthest));
    if (furthest > skin * skin / 4) {
      neighbours = find_neighbours(x);
      ++lists;
    }
    const double energy = find_forces(x, v, force, neighbours, time_step / 2);
    const double drift = weft::abs(energy / start - 1);
    if (!(drift <= worst)) worst = drift;
    if (step % 50 == 0) std::printf("step %3d: energy per atom %.17g\n", step, energy / atoms);
  }

  const auto end = weft::create_mirror_view_and_copy(weft::HostSpace{}, x);
  std::printf("atom 0 ends at %.17g %.17g %.17g\n", end(0, 0), end(0, 1), end(0, 2));
  std::printf("%d neighbour lists; the energy strayed by at most %.1e\n", lists, worst);
  return worst < 2e-4 ? 0 : 1;
}
