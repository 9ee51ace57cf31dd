#include <iostream>
#include <weft/weft.hpp>

int main() {
  using Batch = weft::View<double***, weft::LayoutRight>;
  const Batch b("b", 1000, 6, 24), db("db", 1000, 6, 24), stiffness("stiffness", 1000, 24, 24);
  weft::fill_uniform(b, 1);
  weft::blas::gemm_batched(1, weft::ones(6, 6), b, 0, db);  // one D for all elements

  weft::parallel_for("BᵀDB", weft::TeamPolicy(1000, weft::AUTO), WEFT_LAMBDA(const weft::TeamPolicy<>::member_type& team) {
    const auto own = [&](const Batch& all) { return weft::subview(all, team.league_rank(), weft::ALL, weft::ALL); };
    weft::blas::team_gemm(team, 1, weft::transpose(own(b)), own(db), 0, own(stiffness));
  });
  std::cout << weft::mean(stiffness) << '\n';
}
