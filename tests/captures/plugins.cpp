// Shared libraries that are loaded as Python loads them keep their kernels apart.
#include <dlfcn.h>

#include "support/catch.hpp"

TEST_CASE("two plug-ins may each have a functor of one name") {
  const auto load = [](const char* path) {
    void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library != nullptr);
    return reinterpret_cast<double (*)()>(dlsym(library, "run_kernel"));
  };
  const auto small = load(WEFT_TEST_SMALL_PLUGIN);
  const auto large = load(WEFT_TEST_LARGE_PLUGIN);
  for (int round = 0; round < 2; ++round) {
    CHECK(small() == 1.5);
    CHECK(large() == 150);
  }
}
