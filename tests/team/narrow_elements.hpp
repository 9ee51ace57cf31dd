// Each of a team's collectives, on a value of many bytes whose size is no multiple of a word.
#pragma once

#include <weft/core.hpp>

namespace test {

struct Marks {
  static constexpr int count = 521;
  unsigned char at[count] = {};
  unsigned char from_constructor[2] = {7, 9};

  // A later mark replaces an earlier one, which does not commute.
  WEFT_FUNCTION Marks& operator+=(const Marks& later) {
    for (int k = 0; k < count; ++k) at[k] = later.at[k] != 0 ? later.at[k] : at[k];
    return *this;
  }

  WEFT_FUNCTION static unsigned char number_of(int k) { return static_cast<unsigned char>(k % 251 + 1); }

  // Whether the first `marked` hold their own number, and the others none.
  WEFT_FUNCTION bool is_numbered_to(int marked) const {
    bool holds = from_constructor[0] == 7 && from_constructor[1] == 9;
    for (int k = 0; k < count; ++k) holds = holds && at[k] == (k < marked ? number_of(k) : 0);
    return holds;
  }

  WEFT_FUNCTION void number(int k) { at[k] = number_of(k); }
};

static_assert(!weft::detail::is_worth_unrolling<Marks> && sizeof(Marks) % 4 != 0);

// Calls expect(which, holds) for each `which` from 0 to 4.
template <class Member, class Expect>
WEFT_FUNCTION void check_narrow_elements(const Member& member, const Expect& expect) {
  constexpr int count = Marks::count;
  Marks marks;
  weft::parallel_reduce(
      weft::TeamVectorRange(member, count), [](int i, Marks& own) { own.number(i); }, marks);
  expect(0, marks.is_numbered_to(count));

  // Each term also spoils the next one's mark, which only the right order mends.
  weft::parallel_scan(
      weft::TeamThreadRange(member, count),
      [&](int i, Marks& own, bool final) {
        own.number(i);
        if (final) expect(1, own.is_numbered_to(i + 1));
        if (i + 1 < count) own.at[i + 1] = 255;
      },
      marks);
  expect(1, marks.is_numbered_to(count));

  Marks own;
  if (member.team_rank() < count) own.number(member.team_rank());
  expect(2, member.team_scan(own).is_numbered_to(member.team_rank()));
  member.team_reduce(weft::Sum(own));
  expect(3, own.is_numbered_to(member.team_size()));

  if (member.team_rank() + 1 < member.team_size()) marks = {{}, {0, 0}};
  member.team_broadcast(marks, member.team_size() - 1);
  expect(4, marks.is_numbered_to(count));
}

}  // namespace test
