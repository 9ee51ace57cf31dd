// Homework: which layouts suit the distances between all pairs of points?
//
// 1. Before you run this, write down the best and the worst layouts of `points` and `distances` for a CPU.
//    The loop walks in the order of `distances`. Which elements does one thread touch, one after another?
// 2. Do the same for a GPU. Which elements do 32 neighbouring threads touch at the same moment?
// 3. Run it on each back end that you have, and explain each place where you were wrong.
// 4. Change `count` from 256 to 2048, and then to 2000. Which layouts notice the difference, and why?
// 5. Give each iteration a whole row of `distances`. Predict the ranking again, and check it.
#include <weft/random.hpp>
#include <weft/study.hpp>

namespace {

using weft::Index;

constexpr Index count = 256;
constexpr Index dimensions = 32;

// nvcc allows no WEFT_LAMBDA in a generic lambda, so the kernel stands in a function template.
template <class Distances, class Points>
void all_distances(const Distances& distances, const Points& points) {
  weft::parallel_for(
      "distances", weft::policy_like(distances), WEFT_LAMBDA(Index i, Index j) {
        float squared = 0;
        for (Index d = 0; d < dimensions; ++d) {
          const float step = points(i, d) - points(j, d);
          squared += step * step;
        }
        distances(i, j) = weft::sqrt(squared);
      });
}

}  // namespace

int main() {
  const weft::View<float**> points("points", count, dimensions);
  const weft::View<float**> distances("distances", count, count);
  weft::fill_uniform(points, 1);

  // This throws if the layouts do not all give the same distances.
  const auto ranking = weft::study::rank_layouts(
      [](const auto& out, const auto& in) { all_distances(out, in); }, distances, points);
  std::printf("The best is %s.\n", ranking.front().layouts.c_str());
}
