// This build's back ends meet their contract, and one that lacks any part of it does not.
#include "support/catch.hpp"
#include "weft/backend/concepts.hpp"

namespace test::contract {

using weft::detail::Backend;

// NOLINTBEGIN(misc-use-internal-linkage): a function that is only declared must have external linkage
enum class Lack {
  nothing,
  release,
  record,
  wait,
  is_capturing,
  copy_rows,
  launch_box,
  launch_scan,
  team_limits
};

template <Lack L>
struct Space;

template <Lack L>
struct Memory {
  using memory_space = Memory;
  using execution_space = Space<L>;
  static const char* name();
};

// A device's back end, as declarations.
template <Lack L>
struct Space {
  using execution_space = Space;
  using memory_space = Memory<L>;
  using device_type = weft::Device<Space, memory_space>;
  using size_type = std::size_t;
  using array_layout = weft::LayoutLeft;
  using scratch_memory_space = weft::ScratchSpace<Space>;

  static const char* name();
  static Space create_instance();
  int concurrency() const;
  void fence(std::string_view label) const;
  weft::Marker record() const
    requires(L != Lack::record);
  void wait(const weft::Marker& marker) const
    requires(L != Lack::wait);
  bool operator==(const Space&) const = default;
  friend bool is_same_instance(const Space& /*a*/, const Space& /*b*/) { return true; }
};

template <Lack L>
void* allocate(Memory<L>, std::size_t, std::size_t);
template <Lack L>
void release(Memory<L>, void*) noexcept
  requires(L != Lack::release);
template <Lack L>
bool is_capturing(const Space<L>&)
  requires(L != Lack::is_capturing);
template <Lack L>
void refuse_capture(const Space<L>&, const auto&...);
template <Lack L>
void copy_bytes(const Space<L>&, const auto&...);
template <Lack L>
void zero_bytes(const Space<L>&, const auto&...);
template <Lack L>
void copy_rows(const Space<L>&, const auto&...)
  requires(L != Lack::copy_rows);
template <Lack L>
void launch_range(const Space<L>&, const auto&...);
template <Lack L>
void launch_box(const Space<L>&, const auto&...)
  requires(L != Lack::launch_box);
template <Lack L>
void launch_reduce(const Space<L>&, const auto&...);
template <Lack L>
void launch_scan(const Space<L>&, const auto&...)
  requires(L != Lack::launch_scan);
template <Lack L>
void launch_teams(const Space<L>&, const auto&...);
template <Lack L>
weft::detail::TeamLimits team_limits(const Space<L>&)
  requires(L != Lack::team_limits);

// NOLINTEND(misc-use-internal-linkage)

}  // namespace test::contract

// The checked back end takes every space for one that runs on the host.
#ifndef WEFT_BACKEND_CHECKED
template <test::contract::Lack L>
struct weft::detail::TeamOf<test::contract::Space<L>> {
  using type = HostTeam;
};

template <test::contract::Lack L>
class weft::detail::Workspace<test::contract::Memory<L>> {
 public:
  Workspace(const test::contract::Space<L>& space, std::size_t bytes);

  template <class T>
  T* as() const;
};

namespace test::contract {

TEST_CASE("a back end that lacks one function fails the concept") {
  STATIC_REQUIRE(Backend<Space<Lack::nothing>>);
  STATIC_REQUIRE(!Backend<Space<Lack::release>>);
  STATIC_REQUIRE(!Backend<Space<Lack::record>>);
  STATIC_REQUIRE(!Backend<Space<Lack::wait>>);
  STATIC_REQUIRE(!Backend<Space<Lack::is_capturing>>);
  STATIC_REQUIRE(!Backend<Space<Lack::copy_rows>>);
  STATIC_REQUIRE(!Backend<Space<Lack::launch_box>>);
  STATIC_REQUIRE(!Backend<Space<Lack::launch_scan>>);
  STATIC_REQUIRE(!Backend<Space<Lack::team_limits>>);
}

}  // namespace test::contract
#endif
