// Calls the function that callee.cpp defines.
#include <weft/core.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage)
bool is_empty(const weft::View<double*, weft::LayoutRight, weft::HostSpace>& x);

int main() { return is_empty({}) ? 0 : 1; }
