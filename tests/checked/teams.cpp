// Races and barriers inside teams.
#include "checked/planted.hpp"

using test::element;
using test::elements;
using weft::Index;
using weft::parallel_for;
using weft::TeamThreadRange;
using weft::View;

namespace {

using Member = weft::TeamPolicy<>::member_type;
using Shared = View<int*, weft::DefaultExecutionSpace::scratch_memory_space>;

weft::TeamPolicy<> with_scratch(int teams, int size) {
  return weft::TeamPolicy(teams, size).set_scratch_size(0, weft::PerTeam(Shared::shmem_size(size)));
}

}  // namespace

PLANTED("no barrier between filling scratch and reading it", "race on element (2) of a scratch View",
        "member 1 of team 0 reads it, and member 2 of team 0 changes it", "Usual fix: call team_barrier()") {
  const View<int*> out("out", 4);
  parallel_for("reverse", with_scratch(1, 4), [=](const Member& member) {
    const Shared held(member.team_scratch(0), 4);
    const int t = member.team_rank();
    held(t) = 10 + t;
    if (!bug) member.team_barrier();
    out(t) = held(3 - t);
  });
  CHECK(elements(out) == std::vector{13, 12, 11, 10});
}

PLANTED("no barrier before scratch is filled again",
        "of a scratch View: member 0 of team 0 changes it, and member 3 of team 0 reads it") {
  const View<int*> out("out", 4);
  parallel_for("blocks", with_scratch(1, 4), [=](const Member& member) {
    const Shared held(member.team_scratch(0), 4);
    const int t = member.team_rank();
    for (int block = 1; block <= 2; ++block) {
      if (t == 0) held(0) = block;
      member.team_barrier();
      if (t == 3) out(t) += held(0);
      if (!bug) member.team_barrier();
    }
  });
  CHECK(elements(out)[3] == 3);
}

PLANTED("a tree sum that trusts a warp to keep step", "race on element (1) of a scratch View") {
  const View<int*> totals("totals", 2);
  parallel_for("tree", with_scratch(2, 8), [=](const Member& member) {
    const Shared held(member.team_scratch(0), 8);
    const int t = member.team_rank();
    held(t) = t + 1;
    for (int half = 4; half > 0; half /= 2) {
      if (!bug || half > 1) member.team_barrier();
      if (t < half) held(t) += held(t + half);
    }
    if (t == 0) totals(member.league_rank()) = held(0);
  });
  CHECK(elements(totals) == std::vector{36, 36});
}

PLANTED("no barrier between two nested loops over a view", R"(of View "flux")", "call team_barrier()") {
  const View<int*> flux("flux", 200);
  const View<int*> change("change", 199);
  parallel_for("faces", weft::TeamPolicy(1, weft::AUTO), [=](const Member& member) {
    parallel_for(TeamThreadRange(member, 200), [&](int i) { flux(i) = i * i; });
    if (!bug) member.team_barrier();
    parallel_for(TeamThreadRange(member, 199), [&](int i) { change(i) = flux(i + 1) - flux(i); });
  });
  CHECK(elements(change)[198] == 397);
}

PLANTED("the result of a team added outside single",
        R"(element (0) of View "y": member 0 of team 0 changes it, and member 1 of team 0 changes it)",
        "weft::single") {
  const View<int*> y("y", 2);
  parallel_for("rows", weft::TeamPolicy(2, weft::AUTO), [=](const Member& member) {
    int sum = 0;
    weft::parallel_reduce(TeamThreadRange(member, 5), [](int j, int& part) { part += j; }, sum);
    const auto add = [&] { y(member.league_rank()) += sum; };
    bug ? add() : weft::single(weft::PerTeam(member), add);
  });
  CHECK(elements(y) == std::vector{10, 10});
}

PLANTED("a nested loop that adds to one element", R"(element (0) of View "y")", "nested parallel_reduce") {
  const View<int*> y("y", 2);
  parallel_for("rows", weft::TeamPolicy(2, 4), [=](const Member& member) {
    const Index row = member.league_rank();
    if (bug) parallel_for(TeamThreadRange(member, 5), [&](int j) { y(row) += j; });
    weft::parallel_reduce(TeamThreadRange(member, 5), [](int j, int& part) { part += j; }, y(row));
  });
  CHECK(elements(y) == std::vector{10, 10});
}

PLANTED("a vector loop that adds to one element",
        "lane 1 of member 0 of team 0 changes it, and lane 2 of member 0", "over the vector range") {
  const View<int*> y("y", 2);
  parallel_for("rows", weft::TeamPolicy(1, 2, 4), [=](const Member& member) {
    const int row = member.team_rank();
    y(row) = 100;
    parallel_for(weft::ThreadVectorRange(member, 9),
                 [&](int j) { bug ? void(y(row) += j * (j % 4)) : weft::atomic_add(&y(row), j); });
    weft::single(weft::PerThread(member), [&] { y(row) += 1; });
  });
  CHECK(elements(y) == std::vector{137, 137});
}

PLANTED("teams that share an output",
        R"(race on View "total": team 0 changes it, and member 0 of team 1 changes it)", "use an atomic") {
  const View<int> total("total");
  parallel_for("teams", weft::TeamPolicy(3, 4), [=](const Member& member) {
    weft::single(weft::PerTeam(member), [&] { bug ? void(total() += 2) : weft::atomic_add(&total(), 2); });
  });
  CHECK(element(total) == 6);
}

PLANTED("a barrier trusted to order different teams", "team 0 reads it, and member 0 of team 1 changes it") {
  const View<int*> edge("edge", 2);
  const View<int*> seen("seen", 2);
  const auto fill = [=](const Member& member) { edge(member.league_rank()) = 5; };
  if (!bug) parallel_for(weft::TeamPolicy(2, 2), fill);
  parallel_for("halo", weft::TeamPolicy(2, 2), [=](const Member& member) {
    if (bug) fill(member);
    member.team_barrier();
    seen(member.league_rank()) = edge(1 - member.league_rank());
  });
  CHECK(elements(seen) == std::vector{5, 5});
}

PLANTED("members past the end that return before a barrier",
        R"(in kernel "ragged": part of a team skips a barrier)",
        "member 2 of team 1 has finished, but member 0 waits at team_barrier()",
        "Usual fix: every member must reach it") {
  const View<int*> out("out", 6);
  parallel_for("ragged", weft::TeamPolicy(2, 4), [=](const Member& member) {
    const Index i = 4 * member.league_rank() + member.team_rank();
    if (bug && i >= 6) return;
    member.team_barrier();
    if (i < 6) out(i) = 1;
  });
  CHECK(elements(out) == std::vector(6, 1));
}

PLANTED("a barrier inside a nested loop of uneven length",
        "member 1 of team 0 has finished, but member 0 waits") {
  const View<int*> out("out", 5);
  parallel_for("uneven", weft::TeamPolicy(1, 4), [=](const Member& member) {
    parallel_for(TeamThreadRange(member, 5), [&](int i) {
      out(i) = 1;
      if (bug) member.team_barrier();
    });
    if (!bug) member.team_barrier();
  });
  CHECK(elements(out) == std::vector(5, 1));
}

PLANTED("a team reduction inside single",
        "member 1 of team 0 waits at team_barrier(), but member 0 waits in a reduction") {
  const View<int> total("total");
  parallel_for("once", weft::TeamPolicy(1, 4), [=](const Member& member) {
    const auto add = [&] {
      weft::parallel_reduce(TeamThreadRange(member, 5), [](int j, int& part) { part += j; }, total());
    };
    bug ? weft::single(weft::PerTeam(member), add) : add();
    member.team_barrier();
  });
  CHECK(element(total) == 10);
}

PLANTED("a histogram in scratch that is never zeroed",
        "member 0 of team 0 reads element (0) of a scratch View, which was never written",
        "Usual fix: scratch starts as garbage") {
  const View<int*> counts("counts", 2);
  parallel_for("bins", with_scratch(2, 4), [=](const Member& member) {
    const Shared bins(member.team_scratch(0), 1);
    if (!bug) bins(0) = 0;
    member.team_barrier();
    weft::atomic_inc(&bins(0));
    member.team_barrier();
    counts(member.league_rank()) = bins(0);
  });
  CHECK(elements(counts) == std::vector{4, 4});
}

PLANTED("scratch that only the first team fills",
        "of team 1 reads element (0) of a scratch View, which was never written") {
  const View<int*> out("out", 2);
  parallel_for("table", with_scratch(2, 2), [=](const Member& member) {
    const Shared table(member.team_scratch(0), 1);
    if (!bug || member.league_rank() == 0) table(0) = 9;
    member.team_barrier();
    out(member.league_rank()) = table(0);
  });
  CHECK(elements(out) == std::vector{9, 9});
}
