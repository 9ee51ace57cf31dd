// The vector instruction sets of CPUs, and the choice among them at run time.
//
// Each has the shape of its register block, a fused multiply-add, and run<Function>, which inlines a generic
// function into code compiled for that set. So no compiler flag is needed, and no intrinsics header.
#pragma once

#include <type_traits>
#include <utility>

#include "weft/base/config.hpp"

// The members that differ only in their target attribute, which cannot be a template argument. GCC builds a
// vector one lane at a time unless the function that names the lanes has that attribute itself.
#define WEFT_DETAIL_COMPILED_WITH(...)                                                              \
  template <auto Function, class... Arguments>                                                      \
  [[gnu::flatten, __VA_ARGS__]] static void run(Arguments... arguments) {                           \
    Function(arguments...);                                                                         \
  }                                                                                                 \
  template <class Vector, class Real, int... I>                                                     \
  [[__VA_ARGS__]] static void broadcast(Vector& to, Real value, std::integer_sequence<int, I...>) { \
    to = Vector{(static_cast<void>(I), value)...};                                                  \
  }                                                                                                 \
  template <class Vector, int... I>                                                                 \
  [[__VA_ARGS__]] static void shuffle(Vector& to, const Vector& a, const Vector& b) {               \
    const Vector both[] = {a, b};                                                                   \
    to = Vector{both[I / sizeof...(I)][I % sizeof...(I)]...};                                       \
  }

namespace WEFT_NAMESPACE::detail {

// Plain vector arithmetic, for any processor and element type.
struct Portable {
  static constexpr int vector_bytes = 16;
  static constexpr int vectors = 2;  // the register block is this many vectors tall
  static constexpr int columns = 4;

  template <class Vector>
  [[gnu::always_inline]] static void multiply_add(Vector& sum, const Vector& a, const Vector& b) {
    sum += a * b;
  }

  // Stores an aligned vector, past the caches if the set can. Other threads see it after finish_streams.
  template <class Real, class Vector>
  [[gnu::always_inline]] static void stream(Real* to, const Vector& from) {
    __builtin_memcpy(to, &from, sizeof from);
  }

  static void finish_streams() {}

  WEFT_DETAIL_COMPILED_WITH()
};

// The multiply-adds are written in assembly because WEFT_STRICT_FP forbids the compiler to fuse.
#if defined(__x86_64__)

struct Avx2 {
  static constexpr int vector_bytes = 32;
  static constexpr int vectors = 2;
  static constexpr int columns = 6;

  template <class Vector>
  [[gnu::target("avx2,fma")]] static void multiply_add(Vector& sum, const Vector& a, const Vector& b) {
    Vector result = sum;
    if constexpr (sizeof sum[0] == sizeof(double)) {  // NOLINT(bugprone-branch-clone): it does not read asm
      asm("vfmadd231pd %2, %1, %0" : "+x"(result) : "x"(a), "x"(b));
    } else {
      asm("vfmadd231ps %2, %1, %0" : "+x"(result) : "x"(a), "x"(b));
    }
    sum = result;
  }

  template <class Real, class Vector>
  [[gnu::target("avx2,fma")]] static void stream(Real* to, const Vector& from) {
    asm("vmovntps %1, %0" : "=m"(*reinterpret_cast<Vector*>(to)) : "x"(from));
  }

  static void finish_streams() { asm volatile("sfence" ::: "memory"); }

  WEFT_DETAIL_COMPILED_WITH(gnu::target("avx2,fma"))
};

struct Avx512 {
  static constexpr int vector_bytes = 64;
  static constexpr int vectors = 3;
  static constexpr int columns = 8;

  template <class Vector>
  [[gnu::target("avx512f,fma")]] static void multiply_add(Vector& sum, const Vector& a, const Vector& b) {
    Vector result = sum;
    if constexpr (sizeof sum[0] == sizeof(double)) {  // NOLINT(bugprone-branch-clone): it does not read asm
      asm("vfmadd231pd %2, %1, %0" : "+v"(result) : "v"(a), "v"(b));
    } else {
      asm("vfmadd231ps %2, %1, %0" : "+v"(result) : "v"(a), "v"(b));
    }
    sum = result;
  }

  template <class Real, class Vector>
  [[gnu::target("avx512f,fma")]] static void stream(Real* to, const Vector& from) {
    asm("vmovntps %1, %0" : "=m"(*reinterpret_cast<Vector*>(to)) : "v"(from));
  }

  static void finish_streams() { asm volatile("sfence" ::: "memory"); }

  // For Intel's processors GCC would vectorise loops with 32 bytes. Clang has no such attribute.
#ifdef __clang__
  WEFT_DETAIL_COMPILED_WITH(gnu::target("avx512f,fma"))
#else
  WEFT_DETAIL_COMPILED_WITH(gnu::target("avx512f,fma,prefer-vector-width=512"))
#endif
};

#elif defined(__aarch64__)

struct Neon : Portable {
  static constexpr int vectors = 4;
  static constexpr int columns = 6;

  template <class Vector>
  [[gnu::always_inline]] static void multiply_add(Vector& sum, const Vector& a, const Vector& b) {
    Vector result = sum;
    if constexpr (sizeof sum[0] == sizeof(double)) {
      asm("fmla %0.2d, %1.2d, %2.2d" : "+w"(result) : "w"(a), "w"(b));
    } else {
      asm("fmla %0.4s, %1.4s, %2.4s" : "+w"(result) : "w"(a), "w"(b));
    }
    sum = result;
  }
};

#endif

// From slowest to fastest.
enum class InstructionSet { portable, neon, avx2, avx512 };

inline const char* name_of(InstructionSet set) {
  constexpr const char* names[] = {"portable", "NEON", "AVX2", "AVX-512"};
  return names[static_cast<int>(set)];
}

inline bool processor_has(InstructionSet set) {
#if defined(__x86_64__)
  __builtin_cpu_init();  // a static object's constructor may get here first
  if (set == InstructionSet::avx512) return __builtin_cpu_supports("avx512f");
  if (set == InstructionSet::avx2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#elif defined(__aarch64__)
  if (set == InstructionSet::neon) return true;
#endif
  return set == InstructionSet::portable;
}

// The set in use: the fastest, unless a test has put another here.
inline InstructionSet& instruction_set() {
  static InstructionSet chosen = [] {
    auto set = InstructionSet::avx512;
    while (!processor_has(set)) set = static_cast<InstructionSet>(static_cast<int>(set) - 1);
    return set;
  }();
  return chosen;
}

// Returns the pointer choose(Isa{}) for the set in use. Integers always take the portable one.
template <class Real, class Result, class Choose>
Result* for_instruction_set([[maybe_unused]] const Choose& choose) {
#ifdef __CUDA_ARCH__
  return nullptr;  // nvcc's device pass crashes on the vector types, and has no use for them
#else
  if constexpr (std::is_floating_point_v<Real>) {
#if defined(__x86_64__)
    if (instruction_set() == InstructionSet::avx512) return choose(Avx512{});
    if (instruction_set() == InstructionSet::avx2) return choose(Avx2{});
#elif defined(__aarch64__)
    if (instruction_set() == InstructionSet::neon) return choose(Neon{});
#endif
  }
  return choose(Portable{});
#endif
}

}  // namespace WEFT_NAMESPACE::detail

#undef WEFT_DETAIL_COMPILED_WITH
