// Defines a function that takes a view whose type is spelt alike on every back end.
#include <weft/core.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage)
bool is_empty(const weft::View<double*, weft::LayoutRight, weft::HostSpace>& x) { return x.size() == 0; }
