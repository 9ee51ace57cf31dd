// Decompositions, their halos, their exact sums and their files.
#include <filesystem>
#include <random>

#include "mpi/world.hpp"
#include "weft/mpi.hpp"

using namespace test;

namespace {

template <class T, int Rank>
using Field = weft::View<weft::detail::DynamicData<T, Rank>, weft::LayoutStride>;

// A field with ghosts, and a component axis if its rank has room for one.
template <class T, int Rank, int D>
Field<T, Rank> field(const mpi::Decomposition<D>& grid, const Index* width, bool left, Index components = 3) {
  weft::LayoutStride layout;
  std::size_t step = 1;
  for (int k = 0; k < Rank; ++k) {
    const int d = left ? k : Rank - 1 - k;
    layout.dimension[d] = d < D ? grid.extent(d) + 2 * width[d] : components;
    layout.stride[d] = step;
    step *= layout.dimension[d];
  }
  return {"field", layout};
}

// What a field holds, by rows: each element's number in the whole array, if it is owned or lies beyond at
// most `reach` faces of the block, and else -1.
template <class V, int D>
std::vector<typename V::value_type> numbers(const V& view, const mpi::Decomposition<D>& grid,
                                            const Index* width, int reach) {
  std::vector<typename V::value_type> values;
  const auto components = static_cast<Index>(view.extent(D));
  for (Index position = 0; position < static_cast<Index>(view.size()); ++position) {
    Index number = position % components;
    int faces = 0;
    Index rest = position / components;
    for (Index d = D - 1, step = components; d >= 0; --d) {
      const int along = static_cast<int>(d);
      const Index cell = grid.begin(along) - width[d] + rest % view.extent_int(d);
      const Index wrapped = (cell + 100 * grid.cells(along)) % grid.cells(along);
      faces += wrapped != cell && !grid.periodic(along)              ? 9
               : cell < grid.begin(along) || cell >= grid.end(along) ? 1
                                                                     : 0;
      number += wrapped * step;
      step *= grid.cells(along);
      rest /= view.extent_int(d);
    }
    values.push_back(static_cast<typename V::value_type>(faces <= reach ? number : -1));
  }
  return values;
}

template <int D>
void check_random_halo(const mpi::Communicator& comm, std::mt19937& random) {
  const auto below = [&](int end) { return static_cast<int>(random() % static_cast<unsigned>(end)); };
  mpi::Split<D> split;
  weft::Array<Index, D> cells{};
  weft::detail::PerDimension<D> width(0);
  for (int d = 0; d < D; ++d) {
    cells[d] = 2 + below(6);
    split.periodic[d] = below(2) == 0;
    width.values[d] = below(8) == 0 ? 9 : below(4);
  }
  const int cut = below(D);
  cells[cut] += comm.size();
  if (below(3) == 0) {
    split.sizes[cut].assign(static_cast<std::size_t>(comm.size()), 1);
    split.sizes[cut][below(comm.size())] += cells[cut] - comm.size();
  }
  const bool corners = below(3) > 0;
  const bool left = below(2) == 0;
  const mpi::Decomposition<D> grid(comm, cells, split);
  const Index* const widths = width.values.data();
  const auto flags = field<short, D>(grid, widths, left);
  const auto velocity = field<double, D + 1>(grid, widths, (below(2) + comm.rank()) % 2 == 0);
  mpi::Halo halo(grid, width, corners ? mpi::Ghosts::faces_and_corners : mpi::Ghosts::faces);
  for (const bool together : {true, false}) {
    with_rows(flags, numbers(flags, grid, widths, 0));
    with_rows(velocity, numbers(velocity, grid, widths, 0));
    if (together) {
      halo.exchange(flags, velocity);
    } else {
      halo.exchange(flags);
      halo.exchange(flags, velocity, flags);
    }
    CHECK(rows_of(flags) == numbers(flags, grid, widths, corners ? D : 1));
    CHECK(rows_of(velocity) == numbers(velocity, grid, widths, corners ? D : 1));
  }
  CHECK(grid.owner(weft::Array<Index, D>{}) == 0);
}

// One rank's share of a list, where rank 1 gets nothing.
weft::View<double*> share(const mpi::Communicator& comm, const std::vector<double>& all) {
  const auto edge = [&](int rank) {
    return all.begin() + std::ssize(all) * (rank == 1 && comm.size() > 2 ? 2 : rank) / comm.size();
  };
  const std::vector<double> own(edge(comm.rank()), edge(comm.rank() + 1));
  return with_rows(weft::View<double*>("share", own.size()), own);
}

// A folder that all ranks know, and that goes when they are done.
struct SharedFolder {
  mpi::Communicator comm;
  std::string path =
      std::filesystem::temp_directory_path() / ("weft-mpi-" + std::to_string(mpi::allreduce(comm, getpid())));

  SharedFolder() {
    std::filesystem::create_directory(path);
    comm.barrier();
  }
  ~SharedFolder() {
    comm.barrier();
    if (comm.rank() == 0) std::filesystem::remove_all(path);
  }
};

// Sets an environment variable for a scope.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) {
    if (const char* const old = std::getenv(name)) old_ = old;
    setenv(name, value, 1);
  }
  ~Setting() { old_.empty() ? unsetenv(name_) : setenv(name_, old_.c_str(), 1); }

 private:
  const char* name_;
  std::string old_;
};

// What weft has asked of MPI, as its profiling interface shows.
struct {
  int windows = 0;
  Index bytes_awaited = 0;
} seen;

// Exchanges a ring's rows of `components` ints, and returns the bytes that this rank took in messages.
template <class Halo>
Index exchange_ring(Halo& halo, const mpi::Communicator& comm, int components, int step, bool slow = false) {
  const int rank = comm.rank();
  const int ranks = comm.size();
  const weft::View<int***, weft::DefaultHostExecutionSpace> u("u", 3, 700, components);
  weft::deep_copy(u, 100 * step + rank);
  seen.bytes_awaited = 0;
  halo.start(u);
  if (slow) usleep(3000);
  halo.finish();
  const auto row = std::ssize(u) / 3;
  CHECK(std::count(u.data(), u.data() + row, 100 * step + (rank + ranks - 1) % ranks) == row);
  CHECK(std::count(u.data() + 2 * row, u.data() + 3 * row, 100 * step + (rank + 1) % ranks) == row);
  return seen.bytes_awaited;
}

auto ring_halo(const mpi::Communicator& comm) {
  using Space = weft::DefaultHostExecutionSpace;
  const mpi::Decomposition grid(comm, {comm.size(), 700},
                                {.periodic = {true, false}, .blocks = {comm.size(), 1}});
  return std::make_unique<mpi::Halo<2, Space>>(Space{}, grid, weft::detail::PerDimension<2>{1, 0});
}

constexpr Index no_ghosts[] = {0, 0, 0};
constexpr Index one_ghost[] = {1, 1, 1};

}  // namespace

int MPI_Irecv(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
  seen.bytes_awaited += count;
  return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Win_allocate_shared(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void* baseptr,
                            MPI_Win* win) {
  if (std::getenv("WEFT_TEST_NO_WINDOWS") != nullptr) return MPI_ERR_OTHER;
  ++seen.windows;
  return PMPI_Win_allocate_shared(size, disp_unit, info, comm, baseptr, win);
}

int MPI_Win_free(MPI_Win* win) {
  --seen.windows;
  return PMPI_Win_free(win);
}

TEST_CASE("a decomposition cuts the long side, gives every cell one owner, and refuses what it cannot cut") {
  on_each_size([](const mpi::Communicator& comm) {
    const mpi::Decomposition grid(comm, {3, 101}, {.periodic = {false, true}});
    CHECK(grid.blocks(1) == comm.size());
    CHECK(mpi::allreduce(comm, grid.extent(0) * grid.extent(1)) == 303);
    for (const Index cell : {grid.begin(1), grid.end(1) - 1, grid.begin(1) - 101})
      CHECK(grid.owner({2, cell}) == comm.rank());
    CHECK(grid.owner({3, 0}) == MPI_PROC_NULL);
    if (comm.size() == 4) CHECK(mpi::Decomposition(comm, {8, 8}).blocks(0) == 2);
    if (comm.size() == 1) return;
    CHECK_THROWS_WITH(mpi::Decomposition(comm, {1, 1}),
                      ContainsSubstring("a grid of 1×1 cells cannot be cut"));
    CHECK_THROWS_WITH(mpi::Decomposition(comm, {9, 9}, {.blocks = {1, 1}}),
                      ContainsSubstring("into 1×1 blocks"));
    CHECK_THROWS_WITH(mpi::Decomposition(comm, {9}, {.sizes = {std::vector<Index>(comm.size(), 2)}}),
                      ContainsSubstring("add up to 9"));
    CHECK_THROWS_WITH(mpi::Decomposition(comm, {9 + comm.rank()}), ContainsSubstring("but rank 1 calls"));
  });
}

TEST_CASE("each ghost gets its owner's value, for random widths, cuts, wrapping and layouts") {
  on_each_size([](const mpi::Communicator& comm) {
    std::mt19937 random(static_cast<unsigned>(comm.size()));
    for (int trial = 0; trial < 12; ++trial) {
      CAPTURE(comm.size(), trial);
      check_random_halo<1>(comm, random);
      check_random_halo<2>(comm, random);
      check_random_halo<3>(comm, random);
    }
  });
}

TEST_CASE("a large halo sends what the field held at start, while the interior changes") {
  const mpi::Communicator comm;
  const mpi::Decomposition grid(comm, {90, 70, 4}, {.periodic = {true, true, true}});
  const auto u = field<double, 4>(grid, one_ghost, false);
  const auto space = weft::DefaultExecutionSpace::create_instance();
  mpi::Halo halo(space, grid, 1);
  const std::vector<double> owned = numbers(u, grid, one_ghost, 0);
  halo.start(with_rows(u, owned));
  CHECK_THROWS_WITH(halo.start(u), ContainsSubstring("again before finish"));
  weft::deep_copy(space, grid.interior(u), -2.0);
  halo.finish();
  std::vector<double> expected = numbers(u, grid, one_ghost, 3);
  for (std::size_t i = 0; i < owned.size(); ++i) expected[i] = owned[i] < 0 ? expected[i] : -2;
  CHECK(rows_of(u) == expected);
  CHECK_THROWS_WITH(halo.finish(), ContainsSubstring("before start"));
}

TEST_CASE("a halo refuses a field of the wrong size, and a neighbour's other fields, and then works") {
  on_first(2, [](const mpi::Communicator& comm) {
    const mpi::Decomposition grid(comm, {4, 3000}, {.blocks = {2, 1}});
    CHECK_THROWS_WITH(mpi::Halo(grid, comm.rank()), ContainsSubstring("widths 1, 1"));
    CHECK_THROWS_WITH(mpi::Halo(grid, {1, -1}), ContainsSubstring("cannot have the widths 1, -1"));
    mpi::Halo halo(grid, 1);
    CHECK_THROWS_WITH(halo.exchange(field<double, 3>(grid, no_ghosts, false)),
                      "mpi::Halo on rank " + std::to_string(comm.rank()) +
                          ": View \"field\" is 2×3000×3, but this rank's block with its ghosts is 4×3002");
    const auto odd = field<double, 3>(grid, one_ghost, false, 1 + comm.rank());
    CHECK_THROWS_WITH(halo.exchange(with_rows(odd, numbers(odd, grid, one_ghost, 0))),
                      ContainsSubstring("\"field\", but rank " + std::to_string(1 - comm.rank()) +
                                        " sent fields of other"));
    CHECK(rows_of(odd) == numbers(odd, grid, one_ghost, 0));
    const auto u = field<double, 3>(grid, one_ghost, false);
    halo.exchange(with_rows(u, numbers(u, grid, one_ghost, 0)));
    CHECK(rows_of(u) == numbers(u, grid, one_ghost, 2));
  });
}

TEST_CASE("a slow rank reads what a fast one sent, through shared memory, messages, or some of each") {
  const int rank = mpi::Communicator().rank();
  for (const int sharing : {0, 3, 99}) {  // how many ranks share memory
    const Setting setting("WEFT_MPI_SHARED_MEMORY", rank < sharing ? "1" : "0");
    const mpi::Communicator comm;
    const int ranks = comm.size();
    const auto halo = ring_halo(comm);
    for (int step = 0; step < 12; ++step) {
      const int components = step % 5 == 4 ? 65 : 1 + step * 5 % 12;  // 65 are too many for an outbox
      Index expected = 0;
      for (const int other : {(rank + 1) % ranks, (rank + ranks - 1) % ranks})
        expected += std::max(rank, other) < sharing && components < 65 ? 0 : 700 * 4 * components;
      CHECK(exchange_ring(*halo, comm, components, step, step / 3 % ranks == rank) == expected);
    }
  }
  const Setting setting("WEFT_MPI_SHARED_MEMORY", "yes");
  CHECK_THROWS_WITH(mpi::Communicator(), "WEFT_MPI_SHARED_MEMORY is \"yes\", but must be 0 or 1");
}

TEST_CASE("each rank destroys its halos when it likes, and their windows go once all have") {
  const Setting setting("WEFT_MPI_SHARED_MEMORY", "1");
  const mpi::Communicator comm;
  auto first = ring_halo(comm);
  auto second = ring_halo(comm);
  const int windows = seen.windows;
  (comm.rank() == 0 ? first : second).reset();
  auto third = ring_halo(mpi::Communicator());
  CHECK(seen.windows == windows + 1);
  (comm.rank() == 0 ? second : first).reset();

  // Rank 0 has let go of the outbox before the others read it.
  CHECK(exchange_ring(*third, comm, 2, 7, comm.rank() != 0) == 0);
  third.reset();
  for (int step = 0; step < 70; ++step)
    CHECK(exchange_ring(*ring_halo(mpi::Communicator()), comm, 1, step) == 0);
  CHECK(seen.windows == windows - 1);
}

TEST_CASE("a halo sends messages if MPI makes no window") {
  const Setting sharing("WEFT_MPI_SHARED_MEMORY", "1");
  const Setting refusal("WEFT_TEST_NO_WINDOWS", "1");
  const mpi::Communicator comm;
  CHECK(exchange_ring(*ring_halo(comm), comm, 1, 1) == Index{2} * 700 * 4);
}

TEST_CASE("a sum is the exact sum rounded once, however its terms are split") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double most = std::numeric_limits<double>::max();
  std::vector<std::pair<std::vector<double>, double>> cases{
      {{}, 0},
      {{1e300, 1, -1e300}, 1},
      {{1, 0x1p-53}, 1},  // a tie goes to the even one
      {{1 + 0x1p-52, 0x1p-53}, 1 + 0x1p-51},
      {{-1, -0x1p-53, -0x1p-1074}, -1 - 0x1p-52},
      {{0x1p-1074, 0x1p-1074, 0x1p-1022}, 0x1p-1022 + 0x1p-1073},
      {{most, most, -most}, most},
      {{most, 0x1p970}, infinity},
      {{1, -infinity, most}, -infinity}};
  // Terms that fit a 128-bit integer, which converts with one rounding, among pairs of any size that cancel.
  std::mt19937_64 random(5);
  for (const int spread : {1, 40, 70, 200, 2000}) {
    __extension__ __int128 total = 0;
    std::vector<double> terms;
    for (int i = 0; i < 9000; ++i) {
      const auto whole = static_cast<Index>(random()) >> 11;
      const auto shift = static_cast<int>(random() % std::min(spread, 55));
      total += decltype(total){whole} << shift;
      const double pair = std::ldexp(static_cast<double>(random() >> 11),
                                     static_cast<int>(random() % spread) - spread / 2 - 70);
      terms.insert(terms.end(), {std::ldexp(static_cast<double>(whole), shift - 70), pair, -pair});
    }
    std::shuffle(terms.begin(), terms.end(), random);
    cases.emplace_back(terms, std::ldexp(static_cast<double>(total), -70));
    // In order of size, each block is larger than the last one foretells.
    std::sort(terms.begin(), terms.end(), [](double a, double b) { return std::abs(a) < std::abs(b); });
    cases.emplace_back(terms, cases.back().second);
  }
  using weft::detail::InstructionSet;
  on_each_size([&](const mpi::Communicator& comm) {
    for (const auto set :
         {InstructionSet::portable, InstructionSet::neon, InstructionSet::avx2, InstructionSet::avx512}) {
      if (weft::detail::processor_has(set)) weft::detail::instruction_set() = set;
      for (const auto& [terms, expected] : cases) CHECK(mpi::sum(comm, share(comm, terms)) == expected);
    }
    CHECK(std::isnan(mpi::sum(comm, share(comm, {infinity, 1, -infinity}))));
    CHECK(std::isnan(mpi::sum(comm, share(comm, {1, std::nan(""), 2}))));
  });
}

TEST_CASE("sum and dot take any layouts, floats and complex numbers") {
  on_each_size([](const mpi::Communicator& comm) {
    const double ranks = comm.size();
    const Matrix x = with_rows(matrix("x", comm.rank() + 3, 70, 30), counting(2100, 1));
    const Matrix y = with_rows(matrix("y", comm.size(), 70, 30), counting(2100, 1));
    CHECK(mpi::sum(comm, x) == ranks * 2100 * 2101 / 2);
    CHECK(mpi::dot(comm, x, y) == ranks * 2100 * 2101 * 4201 / 6);
    // Each product is rounded, and not fused with the sum: the exact square has a further 2^-60.
    std::vector<double> factors(1 << 15, 1 + 0x1p-30);
    for (std::size_t i = 0; i < factors.size(); i += 2) factors[i] = 1;
    std::vector<double> signs = factors;
    for (std::size_t i = 0; i < signs.size(); i += 2) signs[i] = -1;
    const auto near_one = share(comm, factors);
    CHECK(mpi::dot(comm, share(comm, signs), near_one) == 0x1p-15);
    CHECK_THROWS_WITH(mpi::dot(comm, x, comm.rank() == 0 ? matrix("z", 0, 30, 70) : y),
                      ContainsSubstring("x \"x\" is 70×30 but y \"z\" is 30×70"));

    // Rounding to double first would make this a tie, and give 1.
    const weft::View<float*> floats("floats", comm.rank() == 0 ? 3 : 0);
    CHECK(mpi::sum(comm, with_rows(floats, {1, 0x1p-24F, 0x1p-100F})) == 1 + 0x1p-23F);
    using Complex = weft::complex<double>;
    const auto z = with_rows(weft::View<Complex*>("z", 2), {{1, 2}, {3, -5}});
    const auto w = with_rows(weft::View<Complex*>("w", 2), {{0, 1}, {2, 0}});
    CHECK(mpi::sum(comm, z) == Complex(4 * ranks, -3 * ranks));
    CHECK(mpi::dot(comm, z, w) == Complex(8 * ranks, 11 * ranks));
  });
}

TEST_CASE("a field that all ranks save is one array, and loads on fewer, from either order") {
  const SharedFolder folder;
  const std::string path = folder.path + "/field.npy";
  const mpi::Decomposition all(folder.comm, {5, 7, 6});
  const auto saved = field<double, 4>(all, one_ghost, folder.comm.rank() % 2 == 0);
  mpi::save_npy(path, all, all.interior(with_rows(saved, numbers(saved, all, one_ghost, 0))));
  const auto whole = weft::load_npy<weft::View<double****, weft::LayoutLeft>>(path);
  CHECK(rows_of(whole) == counting(std::size_t{5} * 7 * 6 * 3, 0));
  if (folder.comm.rank() == 0) weft::save_npy(folder.path + "/fortran.npy", whole);
  folder.comm.barrier();
  on_each_size([&](const mpi::Communicator& comm) {
    const mpi::Decomposition grid(comm, {5, 7, 6});
    for (const std::string& name : {path, folder.path + "/fortran.npy"}) {
      const auto loaded = field<double, 4>(grid, one_ghost, comm.rank() == 1);
      weft::deep_copy(loaded, -1.0);
      mpi::load_npy(name, grid, grid.interior(loaded));
      CHECK(rows_of(loaded) == numbers(loaded, grid, one_ghost, 0));
    }
  });
}

TEST_CASE("a path may have colons, and be a link to a file that is not there yet") {
  const SharedFolder folder;
  const std::string link = folder.path + "/t=12:30.npy";
  if (folder.comm.rank() == 0) {
    std::filesystem::create_directory(folder.path + "/run:1");
    std::filesystem::create_symlink("run:1/u.npy", link);
  }
  folder.comm.barrier();
  const mpi::Decomposition grid(folder.comm, {9, 4});
  const auto u = field<double, 2>(grid, no_ghosts, false);
  const auto values = numbers(u, grid, no_ghosts, 0);
  mpi::save_npy(link, grid, with_rows(u, values));
  CHECK(std::filesystem::is_symlink(link));
  weft::deep_copy(u, -1.0);
  mpi::load_npy(link, grid, u);
  CHECK(rows_of(u) == values);
}

TEST_CASE("a file that cannot be saved or loaded throws on every rank, and nothing is lost") {
  const SharedFolder folder;
  const std::string path = folder.path + "/field.npy";
  const mpi::Decomposition grid(folder.comm, {9, 4});
  const auto u = field<double, 2>(grid, no_ghosts, false);
  const auto values = numbers(u, grid, no_ghosts, 0);
  mpi::save_npy(path, grid, with_rows(u, values));
  CHECK_THROWS_WITH(mpi::save_npy(folder.path + "/nowhere/u.npy", grid, u),
                    ContainsSubstring("nowhere/u.npy\" cannot be written"));
  CHECK_THROWS_WITH(
      mpi::save_npy(path, grid,
                    field<double, 2>(grid, folder.comm.rank() == 1 ? one_ghost : no_ghosts, false)),
      ContainsSubstring("pass its interior"));
  CHECK_THROWS_WITH(mpi::load_npy(path + "x", grid, u), ContainsSubstring("cannot be opened"));
  CHECK_THROWS_WITH(mpi::load_npy(path, grid, field<short, 2>(grid, no_ghosts, false)),
                    ContainsSubstring("holds float64"));
  const mpi::Decomposition other(folder.comm, {4, 9});
  CHECK_THROWS_WITH(mpi::load_npy(path, other, field<double, 2>(other, no_ghosts, false)),
                    ContainsSubstring("is 9×4, but all of View \"field\" is 4×9"));
  CHECK(rows_of(weft::load_npy<Matrix>(path)) == counting(36, 0));
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path), {}) == 1);
  folder.comm.barrier();
  if (folder.comm.rank() == 0) std::filesystem::resize_file(path, 300);
  CHECK_THROWS_WITH(mpi::load_npy(path, grid, u), ContainsSubstring("is truncated"));
  CHECK(rows_of(u) == values);
}
