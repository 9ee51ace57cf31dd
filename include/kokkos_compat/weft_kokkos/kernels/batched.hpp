// The batched GEMM, GEMV, TRSM and TRSV of Kokkos Kernels, which a kernel calls for each small problem.
#pragma once

#include "team_blas.hpp"

namespace KokkosBatched {

// NOLINTBEGIN(misc-unused-using-decls)
using KokkosBlas::Algo, KokkosBlas::Mode, KokkosBlas::Trans;
using KokkosBlas::SerialGemv, KokkosBlas::TeamGemv, KokkosBlas::TeamVectorGemv;
// NOLINTEND(misc-unused-using-decls)

struct Side {
  struct Left {};
  struct Right {};
};

struct Uplo {
  struct Upper {};
  struct Lower {};
};

struct Direct {
  struct Forward {};
  struct Backward {};
};

struct Diag {
  struct Unit {
    static constexpr bool use_unit_diag = true;
  };
  struct NonUnit {
    static constexpr bool use_unit_diag = false;
  };
};

template <class Member, class OperationA, class OperationB, class Sharing, class Algorithm>
struct Gemm {
  template <class Team, class Alpha, class A, class B, class Beta, class C>
  WEFT_FUNCTION static int invoke(const Team& team, const Alpha& alpha, const A& a, const B& b,
                                  const Beta& beta, const C& c) {
    namespace detail = KokkosBlas::weft_detail;
    return detail::multiply("gemm", detail::sharers<Sharing>(team), alpha,
                            detail::operand(OperationA::letter, a), detail::operand(OperationB::letter, b),
                            static_cast<detail::ValueOf<C>>(beta), c);
  }
};

template <class Member, class Operation, class Sharing, class Algorithm>
struct Gemv : KokkosBlas::weft_detail::Gemv<Sharing, Operation> {};

/// A solve on the right is one on the left, of the transposes.
template <class Member, class Where, class Triangle, class Operation, class Diagonal, class Sharing,
          class Algorithm>
struct Trsm {
  template <class Team, class Alpha, class A, class B>
  WEFT_FUNCTION static int invoke(const Team& team, const Alpha& alpha, const A& a, const B& b) {
    namespace detail = KokkosBlas::weft_detail;
    constexpr bool right = std::is_same_v<Where, Side::Right>;
    auto matrix = detail::operand(Operation::letter, a);
    matrix.transposed = matrix.transposed != right;
    return detail::solve(detail::sharers<Sharing>(team),
                         std::is_same_v<Triangle, Uplo::Lower> != matrix.transposed, Diagonal::use_unit_diag,
                         static_cast<detail::ValueOf<B>>(alpha), matrix,
                         detail::operand(right ? 'T' : 'N', b));
  }
};

template <class Member, class Triangle, class Operation, class Diagonal, class Sharing, class Algorithm>
struct Trsv : Trsm<Member, Side::Left, Triangle, Operation, Diagonal, Sharing, Algorithm> {};

template <class OperationA, class OperationB, class Algorithm>
struct SerialGemm
    : KokkosBlas::weft_detail::WithoutTeam<Gemm<void, OperationA, OperationB, Mode::Serial, Algorithm>> {};
template <class Member, class OperationA, class OperationB, class Algorithm>
struct TeamGemm : Gemm<Member, OperationA, OperationB, Mode::Team, Algorithm> {};
template <class Member, class OperationA, class OperationB, class Algorithm>
struct TeamVectorGemm : Gemm<Member, OperationA, OperationB, Mode::TeamVector, Algorithm> {};

template <class Where, class Triangle, class Operation, class Diagonal, class Algorithm>
struct SerialTrsm : KokkosBlas::weft_detail::WithoutTeam<
                        Trsm<void, Where, Triangle, Operation, Diagonal, Mode::Serial, Algorithm>> {};
template <class Member, class Where, class Triangle, class Operation, class Diagonal, class Algorithm>
struct TeamTrsm : Trsm<Member, Where, Triangle, Operation, Diagonal, Mode::Team, Algorithm> {};
template <class Member, class Where, class Triangle, class Operation, class Diagonal, class Algorithm>
struct TeamVectorTrsm : Trsm<Member, Where, Triangle, Operation, Diagonal, Mode::TeamVector, Algorithm> {};

template <class Triangle, class Operation, class Diagonal, class Algorithm>
struct SerialTrsv : SerialTrsm<Side::Left, Triangle, Operation, Diagonal, Algorithm> {};
template <class Member, class Triangle, class Operation, class Diagonal, class Algorithm>
struct TeamTrsv : Trsv<Member, Triangle, Operation, Diagonal, Mode::Team, Algorithm> {};
template <class Member, class Triangle, class Operation, class Diagonal, class Algorithm>
struct TeamVectorTrsv : Trsv<Member, Triangle, Operation, Diagonal, Mode::TeamVector, Algorithm> {};

}  // namespace KokkosBatched
