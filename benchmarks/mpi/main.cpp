// weft's halo exchange, exact sum and messages beside hand-written MPI. Run it under mpirun.
#include <cstdio>
#include <functional>

#include "by_hand.hpp"
#include "weft/random.hpp"

namespace {

namespace mpi = weft::mpi;
using weft::Index;
using Action = std::function<void()>;
using Vector = weft::View<double*>;

double median(std::vector<double> values) {
  std::nth_element(values.begin(), values.begin() + std::ssize(values) / 2, values.end());
  return values[values.size() / 2];
}

// The slowest rank's seconds for one call.
double time_of(const mpi::Communicator& comm, const Action& action, int calls) {
  comm.barrier();
  const weft::Timer timer;
  for (int call = 0; call < calls; ++call) action();
  weft::fence();
  return mpi::allreduce(comm, timer.seconds() / calls, mpi::Operation::maximum);
}

// Times all in turn, and prints the median of the rounds' ratios to the fastest peer.
void compare(const mpi::Communicator& comm, const std::string& name, const Action& ours,
             const std::vector<Action>& peers) {
  constexpr int rounds = 15;
  const int calls = 1 + static_cast<int>(0.004 / time_of(comm, ours, 3));
  std::vector<double> own;
  std::vector<std::vector<double>> theirs(peers.size());
  for (int round = 0; round < rounds; ++round) {
    own.push_back(time_of(comm, ours, calls));
    for (std::size_t p = 0; p < peers.size(); ++p) theirs[p].push_back(time_of(comm, peers[p], calls));
  }
  const std::vector<double> best = *std::min_element(
      theirs.begin(), theirs.end(), [](const auto& a, const auto& b) { return median(a) < median(b); });
  std::vector<double> ratios(rounds);
  std::transform(best.begin(), best.end(), own.begin(), ratios.begin(), std::divides<>());
  if (comm.rank() == 0)
    std::printf("%-52s %10.2f %12.2f %7.2f\n", name.c_str(), 1e6 * median(own), 1e6 * median(best),
                median(ratios));
}

void require(bool right, const std::string& name) {
  if (!right) throw weft::Error(name + ": the result differs from the peer's");
}

bool same(const double* a, const double* b, std::size_t count) {
  Index different = 0;
  weft::parallel_reduce(
      "compare", count, WEFT_LAMBDA(Index i, Index & sum) { sum += a[i] != b[i] ? 1 : 0; }, different);
  return different == 0;
}

void halo_row(const mpi::Communicator& comm, int n, int width, bool corners) {
  int blocks[3] = {};
  MPI_Dims_create(comm.size(), 3, blocks);
  const mpi::Decomposition grid(
      comm, {blocks[0] * n, blocks[1] * n, blocks[2] * n},
      {.periodic = {true, true, true}, .blocks = {blocks[0], blocks[1], blocks[2]}});
  const std::string name = "halo of " + std::to_string(n) + "^3, width " + std::to_string(width) +
                           (corners ? ", with corners" : ", faces");
  mpi::Halo halo(grid, width, corners ? mpi::Ghosts::faces_and_corners : mpi::Ghosts::faces);
  by_hand::Halo peer(grid, width, corners);
  const weft::View<double***> u("u", n + 2 * width, n + 2 * width, n + 2 * width);
  const weft::View<double***> expected("expected", u.layout());
  const Action ours = [&] { halo.exchange(u); };
  std::vector<Action> peers{[&] { peer.exchange_packed(u.data()); }};
  if (!by_hand::on_gpu) peers.emplace_back([&] { peer.exchange_by_types(u.data()); });
  weft::fill_uniform(expected, comm.rank());
  halo.exchange(expected);
  for (const Action& action : peers) {
    weft::fill_uniform(u, comm.rank());
    action();
    require(same(u.data(), expected.data(), u.size()), name);
  }
  compare(comm, name, ours, peers);
}

double plain_by_weft(const double* x, const double* y, Index n) {
  double sum = 0;
  if (y == nullptr) {
    weft::parallel_reduce("sum", n, WEFT_LAMBDA(Index i, double& s) { s += x[i]; }, sum);
  } else {
    weft::parallel_reduce("dot", n, WEFT_LAMBDA(Index i, double& s) { s += x[i] * y[i]; }, sum);
  }
  return sum;
}

double plain_by_openmp(const double* x, const double* y, Index n) {
  double sum = 0;
  if (y == nullptr) {
#pragma omp parallel for simd reduction(+ : sum) simdlen(32)
    for (Index i = 0; i < n; ++i) sum += x[i];
  } else {
#pragma omp parallel for simd reduction(+ : sum) simdlen(32)
    for (Index i = 0; i < n; ++i) sum += x[i] * y[i];
  }
  return sum;
}

// `octaves` spreads the terms' sizes, which makes an exact sum harder.
void sum_row(const mpi::Communicator& comm, int power, bool dot, int octaves) {
  const Index n = Index{1} << power;
  const Vector x("x", n);
  const Vector y("y", dot ? n : 0);
  const int seed = comm.rank();
  weft::fill_normal(y, -1 - seed);
  weft::parallel_for(
      "terms", n, WEFT_LAMBDA(Index i) {
        weft::Random random(seed, i);
        x(i) = std::ldexp(random.normal(), -static_cast<int>(random.below(octaves + 1)));
      });
  const std::string name = (dot ? "dot of 2^" : "sum of 2^") + std::to_string(power) + " normal terms" +
                           (octaves > 0 ? ", scaled by down to 2^-" + std::to_string(octaves) : "");
  double found = 0;
  const Action ours = [&] { found = dot ? mpi::dot(comm, x, y) : mpi::sum(comm, x); };
  ours();
  const double exact = found;
  std::vector<Action> peers;
  for (const auto plain : {plain_by_weft, plain_by_openmp}) {
    if (plain == plain_by_openmp && by_hand::on_gpu) continue;
    peers.emplace_back([&, plain] {
      found = plain(x.data(), dot ? y.data() : nullptr, n);
      MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    })();
    require(std::abs(found - exact) < 1e-15 * static_cast<double>(n * comm.size()), name);
  }
  compare(comm, name, ours, peers);
}

// Host memory, between ranks 0 and 1.
void message_row(const mpi::Communicator& comm, int power) {
  const int n = 1 << (power - 3);
  const weft::View<double*, weft::HostSpace> data("data", n);
  const std::string name = "2^" + std::to_string(power) + " bytes there and back";
  const auto trip = [&](const auto& send, const auto& receive) {
    for (int leg = 0; leg < 2 && comm.rank() < 2; ++leg) leg == comm.rank() ? send(1 - leg) : receive(leg);
  };
  const Action ours = [&] {
    trip([&](int to) { mpi::send(comm, data, to); }, [&](int from) { mpi::receive(comm, data, from); });
  };
  const Action peer = [&] {
    trip([&](int to) { MPI_Send(data.data(), n, MPI_DOUBLE, to, 0, MPI_COMM_WORLD); },
         [&](int from) { MPI_Recv(data.data(), n, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); });
  };
  data(n - 1) = comm.rank() + 1;
  ours();
  require(comm.rank() > 1 || data(n - 1) == 1, name);
  compare(comm, name, ours, {peer});
}

}  // namespace

int main(int argc, char** argv) {
  const mpi::Guard guard(argc, argv);
  const mpi::Communicator comm;
  const bool only_halos = argc == 2 && std::string(argv[1]) == "halos";
  if (argc > 1 && !only_halos) throw weft::Error("usage: mpirun weft_mpi_benchmarks [halos]");
  if (comm.rank() == 0) {
    weft::print_configuration();
    std::printf(
        "%d ranks, with sizes for each. A ratio is the peer's time over weft's.\n%-52s %10s %12s %7s\n",
        comm.size(), "", "weft, us", "by hand, us", "ratio");
  }
  for (const int n : {16, 64, 200}) {
    halo_row(comm, n, 1, false);
    halo_row(comm, n, 2, true);
  }
  if (only_halos) return 0;
  const int large = by_hand::on_gpu ? 28 : comm.size() > 4 ? 23 : 24;
  for (const int power : {10, 16, large}) {
    sum_row(comm, power, false, 0);
    sum_row(comm, power, true, 0);
  }
  sum_row(comm, large, false, 60);
  for (const int power : {3, 16, 24}) {
    if (comm.size() > 1) message_row(comm, power);
  }
}
