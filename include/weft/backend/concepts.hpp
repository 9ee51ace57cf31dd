// What a back end must supply, as concepts, and the check of this build's back ends against them.
//
// A back end sees only pointers, counts and the structs of launch.hpp. Its functions are overloads in
// weft::detail, which is why they are declared before these concepts. Only the tests include this file, so it
// costs a user's program nothing.
#pragma once

#include <concepts>

#include "weft/backend/backend.hpp"
#include "weft/base/address.hpp"

namespace WEFT_NAMESPACE::detail {

// What a back end is given. It may rely on nothing else of them.
namespace archetypes {

struct Body {
  template <class... Arguments>
  WEFT_FUNCTION void operator()(const Arguments&... arguments) const;
};

// A reduction's terms(value, i...) adds one iteration to *value, and a scan's is terms(value, i, final).
using Terms = Body;

struct Reducer {
  using Value = double;
  static constexpr bool small = true;

  WEFT_FUNCTION Index width() const;  // how many Values one partial result has
  WEFT_FUNCTION void init(Value* value) const;
  WEFT_FUNCTION void join(Value* into, const Value* from) const;
  WEFT_FUNCTION void finish(Value* total) const;  // once for a reduction, where kernels run
  bool waits() const;                             // whether the host needs the total
  void deliver(const Value* total) const;         // on the host
  Value* place() const;                           // where a scan's total goes
};

}  // namespace archetypes

// `allocate` returns null if there is no room. `release` is safe while kernels on weft's instances still use
// the block; for a block from allocate_for_any_stream, also while the user's own streams do.
template <class Memory>
concept BackendMemory = MemorySpace<Memory> && requires(Memory memory, std::size_t bytes, void* data) {
  { Memory::name() } -> std::same_as<const char*>;
  { allocate(memory, bytes, bytes) } -> std::same_as<void*>;
  { allocate_for_any_stream(memory, bytes, bytes) } -> std::same_as<void*>;
  { release(memory, data) } noexcept;
};

// An instance runs its work in order. While it is capturing, the work is recorded for a graph, and
// refuse_capture throws.
template <class Space>
concept BackendInstance =
    ExecutionSpace<Space> && std::regular<Space> && requires(const Space space, std::string_view label) {
      typename Space::device_type;
      typename Space::size_type;
      typename Space::array_layout;
      typename Space::scratch_memory_space;
      { Space::name() } -> std::same_as<const char*>;
      { Space::create_instance() } -> std::same_as<Space>;
      { space.concurrency() } -> std::same_as<int>;
      space.fence(label);
      { space.record() } -> std::same_as<Marker>;
      space.wait(Marker{});
      { is_capturing(space) } -> std::same_as<bool>;
      refuse_capture(space, "action", label);
      { is_same_instance(space, space) } -> std::same_as<bool>;
    };

// These need no kernel, so a host-only file has them. A device's copies may have host memory on either side.
template <class Space>
concept MovesBytes = requires(const Space space, void* to, const void* from, std::size_t bytes) {
  { Workspace<typename Space::memory_space>(space, bytes).template as<char>() } -> std::same_as<char*>;
  copy_bytes(space, to, from, bytes);
  zero_bytes(space, to, bytes);
  requires on_host<Space> || requires { copy_rows(space, to, bytes, from, bytes, bytes, bytes); };
};

// launch_reduce takes small values. It and launch_scan join in the order of order.hpp.
template <class Space>
concept LaunchesLoops = requires(const Space space, std::string_view label, archetypes::Body body,
                                 archetypes::Terms terms, archetypes::Reducer reducer, bool wants_total) {
  launch_range(space, label, Range{}, body);       // body(i)
  launch_box(space, label, Box<2, true>{}, body);  // body(i, j, ...)
  launch_reduce(space, label, Range{}, terms, reducer);
  launch_scan(space, label, Range{}, terms, reducer, wants_total);
};

// Optional. Without it, or if it returns false, launch_box makes the copy.
template <class Space>
concept LaunchesTranspositions = requires(const Space space, double* to, const double* from) {
  { launch_transposition(space, "label", to, from, Transposition{}) } -> std::same_as<bool>;
};

// What one lane of one member of a launch's team is given.
template <class Team>
concept BackendTeam =
    requires(const Team team, archetypes::Body visit, archetypes::Reducer reducer, double value) {
      { team.team_index() } -> std::same_as<Index>;
      { team.rank() } -> std::same_as<int>;
      { team.size() } -> std::same_as<int>;
      { team.lane() } -> std::same_as<int>;
      { team.lanes() } -> std::same_as<int>;
      { team.scratch(0) } -> std::same_as<char*>;
      team.barrier();
      team.join_lanes();                          // a barrier for one member's lanes
      team.for_own_league_ranks(Index{}, visit);  // visit(league rank), with barriers between
      team.template for_own_share<TeamLevel::all, int>(Interval{}, visit);  // it may count in `int`
      { team.template place<TeamLevel::all>() } -> std::same_as<int>;
      { team.template count<TeamLevel::all>() } -> std::same_as<int>;
      { team.template reduce<TeamLevel::all>(reducer, value) } -> std::same_as<double>;
      { team.template scan<TeamLevel::all>(reducer, value) } -> std::same_as<Scanned<double>>;
      team.template broadcast<TeamLevel::members>(value, 0);
    };

template <class Space>
concept LaunchesTeams =
    BackendTeam<typename TeamOf<Space>::type> && requires(const Space space, archetypes::Body body) {
      { team_limits(space) } -> std::same_as<TeamLimits>;
      launch_teams(space, "label", Teams{}, body);  // body(team)
    };

// Calls work(rank, count) on each thread. With this, a CPU's instance gets its copies and launches from
// host/.
template <class Space>
concept ForksThreads = requires(const Space space, bool run_in_parallel, archetypes::Body work) {
  fork_threads(space, run_in_parallel, work);
};

template <class Space>
concept Backend =
    BackendInstance<Space> && BackendMemory<typename Space::memory_space> && MovesBytes<Space> &&
    LaunchesLoops<Space> && LaunchesTeams<Space> && (!HostExecutionSpace<Space> || ForksThreads<Space>);

template <class R>
concept CapturesGraphs = requires(typename R::Status status, typename R::Stream stream,
                                  typename R::Graph graph, typename R::Executable executable) {
  status = R::begin_capture(stream);
  status = R::end_capture(stream, &graph);
  status = R::destroy_graph(graph);
  status = R::instantiate(&executable, graph);
  status = R::launch(executable, stream);
  status = R::destroy_executable(executable);
};

// With a runtime, a GPU's instance gets its memory, markers and workspace from gpu/. cuda_hip/runtime.hpp
// says what each member does. A Status that is made from nothing means success.
template <class R>
concept GpuRuntimeCalls =
    (!R::has_graphs || CapturesGraphs<R>) &&
    requires(typename R::Status status, typename R::Stream stream, typename R::Event event,
             typename R::Graph graph, void* data, std::size_t bytes, unsigned long long id, int count) {
      typename R::Space;
      typename R::Memory;
      typename R::DeviceGuard;
      typename R::RelaxedCapture;
      R::pool_switch;
      R::has_loose_blocks;
      R::check(status, "action", "label");
      R::check_quietly(status, "action");
      status = R::count_devices(&count);
      status = R::choose_device(0);
      R::has_started();
      R::has_shut_down(status);
      R::device().warp_lanes;
      R::describe_device();
      R::open_range("name");
      R::close_range();
      data = R::allocate({}, bytes);
      status = R::release({}, data);
      status = R::copy(stream, data, data, bytes);
      status = R::copy_rows(stream, data, bytes, data, bytes, bytes, bytes);
      status = R::zero(stream, data, bytes);
      status = R::finish_device();
      stream = R::default_stream();
      R::is_per_thread(stream);
      status = R::create_stream(&stream);
      status = R::destroy_stream(stream);
      status = R::finish_stream(stream);
      status = R::create_event(&event);
      status = R::destroy_event(event);
      status = R::finish_event(event);
      status = R::record(stream, event);
      status = R::wait(stream, event);
      status = R::wait_in_replays(stream, event);
      R::has_passed(event);
      R::is_capturing(stream);
      graph = R::graph_of(stream, &id);
      R::give_to_graphs(Array{graph}, data, nullptr);
    };

// What a GPU's reductions and scans need of its `Atomics`, and then what users' atomics need as well.
template <class A>
concept CountsAndPublishes = requires(unsigned word, unsigned long long wide) {
  word = A::template update<AtomicOperation::add>(&word, word);
  A::store(&wide, A::load(&wide));
  A::fence();
};

template <class A>
concept GpuAtomics = CountsAndPublishes<A> && requires(unsigned word) {
  A::largest_word;
  A::template adds<float>;
  word = A::compare_exchange(&word, word, word);
  word = A::exchange(A::locks(), word);
};

// With this, a GPU's instance gets its loops, reductions, scans and teams from gpu/. cuda/gpu.hpp says what
// each member does.
template <class G>
concept GpuThreads =
    GpuRuntimeCalls<typename G::Runtime> && CountsAndPublishes<typename G::Atomics> &&
    (sizeof(typename G::LaneMask) * 8 >= G::warp_lanes) &&
    requires(const typename G::Space space, archetypes::Body body, typename G::LaneMask mask, unsigned word) {
      typename G::Memory;
      mask = G::whole_warp;
      G::blocks_can_wait;
      G::most_blocks_x + G::most_blocks_yz + G::least_resident_threads + Index{G::most_argument_bytes};
      G::launch(space, "label", {}, body, body);
      G::template needs_of<archetypes::Body, archetypes::Body>("label").registers;
      {
        +G::template needs_of<archetypes::Body, archetypes::Body>("label").shared_bytes
      } -> std::same_as<std::size_t>;
      word = G::thread_index().x + G::block_index().y + G::block_size().z + G::grid_size().x;
      { G::template shared_variable<int, G>() } -> std::same_as<int&>;
      { G::dynamic_shared_memory() } -> std::same_as<void*>;
      { G::team_scratch() } -> std::same_as<void*>;
      G::block_barrier();
      G::warp_barrier(mask);
      word = G::shuffle(word, 0, mask) + G::shuffle_up(word, 1, mask) + G::shuffle_down(word, 1, mask);
      G::lowest_bit(word) + G::highest_bit(word);
    };

// The whole of `Gpu`: also what the leaf kernels need.
template <class G>
concept GpuVendor = GpuThreads<G> && GpuAtomics<typename G::Atomics> &&
                    requires(unsigned word, Array<double, 2> pair, Address address) {
                      G::device().processors;
                      G::await_earlier_kernels();
                      word = G::warp_maximum(word) + G::any_lane(true);
                      { G::lanes_where(true) } -> std::same_as<typename G::LaneMask>;
                      G::clock();
                      G::reciprocal(1.0) + G::reciprocal_root(1.0);
                      requires !G::template copies_async<16> ||
                                   requires { G::template start_copy<16>(&pair, address, true); };
                      G::commit_copies();
                      G::template wait_for_copies<0>();
                      pair = G::template load_16_bytes<Array<double, 2>, true>(&pair);
                      pair = G::template load_16_bytes_once<Array<double, 2>>(&pair);
                      pair = G::template load_constant_pair<Array<double, 2>>(pair.data());
                      G::template store_16_bytes<true>(&pair, pair);
                      G::prefetch(address);
                    };

static_assert(Backend<Serial> && LaunchesTranspositions<Serial>);
static_assert(BackendMemory<SharedSpace> && BackendMemory<SharedHostPinnedSpace>);

#ifdef WEFT_HAS_OPENMP
static_assert(Backend<OpenMP>);
#endif

#ifdef WEFT_BACKEND_CHECKED
static_assert(Backend<Checked>);
#endif

#if defined(WEFT_DETAIL_GPU_KERNELS)
static_assert(GpuVendor<Gpu> && Backend<Gpu::Space> && LaunchesTranspositions<Gpu::Space>);
#elif defined(WEFT_DETAIL_HAS_GPU)
static_assert(GpuRuntimeCalls<GpuRuntime> && BackendInstance<GpuRuntime::Space> &&
              MovesBytes<GpuRuntime::Space>);
#endif

}  // namespace WEFT_NAMESPACE::detail
