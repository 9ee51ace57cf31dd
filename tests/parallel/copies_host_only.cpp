// deep_copy in a file that cannot launch GPU kernels.
#include "parallel/copy_cases.hpp"

TEST_CASE("a host-only file copies and fills strided views in any memory") {
  check_random_copies_between_all_spaces();
}
