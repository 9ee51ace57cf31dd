// A steel beam that is clamped at one end bends under its own weight. Trilinear finite elements are assembled
// where the views live, multigrid solves for the displacements, and ParaView can open the result.
//
//   cantilever [elements across the beam] [file.vtkhdf]
#include <cstdio>
#include <string>
#include <weft/hdf5.hpp>
#include <weft/sparse.hpp>

namespace {

using weft::Index;
using Vector = weft::View<double*>;

constexpr double beam_length = 1;  // in SI units, as are the rest
constexpr double beam_height = 0.1;
constexpr double young = 200e9;
constexpr double poisson = 0.3;
constexpr double weight_density = 7850 * 9.81;
constexpr double shear_modulus = young / (2 * (1 + poisson));
constexpr double lame = 2 * shear_modulus * poisson / (1 - 2 * poisson);

// Cubes, with x along the beam and z up. Nodes are numbered by rows, and bit d of a corner is its side along
// axis d.
struct Mesh {
  Index across;
  Index along = 10 * across;
  double edge = beam_height / static_cast<double>(across);

  WEFT_FUNCTION Index elements() const { return along * across * across; }
  WEFT_FUNCTION Index nodes_in_section() const { return (across + 1) * (across + 1); }
  WEFT_FUNCTION Index nodes() const { return (along + 1) * nodes_in_section(); }

  WEFT_FUNCTION Index node(Index element, Index corner) const {
    const Index i = element / across / across + (corner & 1);
    const Index j = element / across % across + (corner >> 1 & 1);
    return (i * (across + 1) + j) * (across + 1) + element % across + (corner >> 2);
  }

  // The derivative along an axis of a corner's shape function, at `offset` edges from the centre towards
  // `towards`.
  WEFT_FUNCTION double slope(Index corner, Index axis, Index towards, double offset) const {
    double product = ((corner >> axis & 1) != 0 ? 1 : -1) / edge;
    for (Index d = 0; d < 3; ++d)
      product *= d == axis ? 1 : ((corner ^ towards) >> d & 1) == 0 ? 0.5 + offset : 0.5 - offset;
    return product;
  }
};

// The stiffness between unknowns p and q of one element, by Gauss quadrature.
WEFT_FUNCTION double stiffness(const Mesh& mesh, Index p, Index q) {
  double sum = 0;
  for (Index point = 0; point < 8; ++point) {
    const auto slope = [&](Index unknown, Index axis) {
      return mesh.slope(unknown / 3, axis, point, 0.5 / weft::numbers::sqrt3);
    };
    sum += lame * slope(p, p % 3) * slope(q, q % 3) + shear_modulus * slope(p, q % 3) * slope(q, p % 3);
    for (Index d = 0; d < 3 && p % 3 == q % 3; ++d) sum += shear_modulus * slope(p, d) * slope(q, d);
  }
  return sum * mesh.edge * mesh.edge * mesh.edge / 8;
}

// Each element writes its own triplets, so this needs no atomics. A clamped unknown keeps only its diagonal.
weft::CsrMatrix<double> assemble(const Mesh& mesh) {
  const weft::View<double**> element("element", 24, 24);
  weft::parallel_for(
      "element", weft::policy_like(element),
      WEFT_LAMBDA(Index p, Index q) { element(p, q) = stiffness(mesh, p, q); });
  const weft::View<weft::Triplet<double>*> triplets("triplets", mesh.elements() * 24 * 24);
  weft::parallel_for(
      "assemble", triplets.size(), WEFT_LAMBDA(Index t) {
        const Index p = t / 24 % 24;
        const Index q = t % 24;
        const Index row = 3 * mesh.node(t / 24 / 24, p / 3) + p % 3;
        const Index column = 3 * mesh.node(t / 24 / 24, q / 3) + q % 3;
        const bool clamped = (row < column ? row : column) < 3 * mesh.nodes_in_section();
        triplets(t) = {row, column, clamped && row != column ? 0 : element(p, q)};
      });
  return {"stiffness", 3 * mesh.nodes(), 3 * mesh.nodes(), triplets};
}

// Sets the nodes' coordinates, and gives each free node its share of the weight.
void place_nodes(const Mesh& mesh, const weft::View<double**>& points, const Vector& load) {
  weft::parallel_for(
      "nodes", mesh.nodes(), WEFT_LAMBDA(Index node) {
        const Index at[] = {node / mesh.nodes_in_section(), node / (mesh.across + 1) % (mesh.across + 1),
                            node % (mesh.across + 1)};
        double volume = 1;
        for (int d = 0; d < 3; ++d) {
          points(node, d) = static_cast<double>(at[d]) * mesh.edge;
          volume *= at[d] % (d == 0 ? mesh.along : mesh.across) == 0 ? mesh.edge / 2 : mesh.edge;
        }
        load(3 * node + 2) = at[0] == 0 ? 0 : -weight_density * volume;
      });
}

// The normal stress along the beam, at the centre of each element.
Vector axial_stress(const Mesh& mesh, const Vector& u) {
  const Vector stress("stress", mesh.elements());
  weft::parallel_for(
      "stress", mesh.elements(), WEFT_LAMBDA(Index element) {
        for (Index p = 0; p < 24; ++p) {
          const double strain = u(3 * mesh.node(element, p / 3) + p % 3) * mesh.slope(p / 3, p % 3, 0, 0);
          stress(element) += (p % 3 == 0 ? lame + 2 * shear_modulus : lame) * strain;
        }
      });
  return stress;
}

}  // namespace

int main(int argc, char** argv) {
  const Mesh mesh{argc > 1 ? std::stol(argv[1]) : 4};
  const weft::View<double**> points("points", mesh.nodes(), 3);
  const Vector load("load", 3 * mesh.nodes());
  const Vector u("u", load.size());
  place_nodes(mesh, points, load);
  const weft::CsrMatrix<double> a = assemble(mesh);

  const weft::Amg amg(a, weft::rigid_body_modes(points), {.block_size = 3});
  const weft::SolverReport report = weft::cg(a, load, u, {.tolerance = 1e-7}, amg);

  const Vector stress = axial_stress(mesh, u);
  const weft::View<double****, weft::LayoutRight> displacement(u.data(), mesh.along + 1, mesh.across + 1,
                                                               mesh.across + 1, 3);
  const weft::View<double***, weft::LayoutRight> by_cell(stress.data(), mesh.along, mesh.across, mesh.across);
  weft::save_vtk(argc > 2 ? argv[2] : "cantilever.vtkhdf",
                 weft::VtkGrid{.spacing = {mesh.edge, mesh.edge, mesh.edge},
                               .point_data = {{"displacement", displacement}},
                               .cell_data = {{"axial stress", by_cell}}});

  double tip = 0;
  weft::deep_copy(tip, weft::subview(u, u.size() - 1));
  const double theory =
      -1.5 * weight_density * weft::pow(beam_length, 4) / (young * beam_height * beam_height);
  std::printf("%zu unknowns: cg %s after %d iterations\n", u.size(), weft::describe(report.status),
              report.iterations);
  std::printf("The tip moves by %.4g m, and by %.4g m in beam theory.\n", tip, theory);
  return report.converged && weft::abs(tip / theory - 1) < 0.05 ? 0 : 1;
}
