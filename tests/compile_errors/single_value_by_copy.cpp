// error: cannot set the value that `single` gives
#include "weft/core.hpp"

#pragma GCC diagnostic error "-Wdeprecated-declarations"

void share(const weft::TeamPolicy<>::member_type& member, double& value) {
  weft::single(weft::PerTeam(member), [](double) {}, value);
}
