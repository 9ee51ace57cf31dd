// error: :13:.*narrows.*:14:.*by value
#include "weft/array.hpp"
#include "weft/containers/hash_map.hpp"

#pragma GCC diagnostic error "-Wdeprecated-declarations"

struct Named {
  std::string_view name;
  bool operator==(const Named&) const = default;
};

void misuse(const weft::View<int*>& integers) {
  integers *= 0.5;
  const weft::HashMap<Named> named(1);
}
