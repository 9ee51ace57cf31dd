// Kokkos's macros, in terms of weft's.
#pragma once

#include "weft/base/config.hpp"

// The release whose interface this layer follows.
#define KOKKOS_VERSION_MAJOR 4
#define KOKKOS_VERSION_MINOR 6
#define KOKKOS_VERSION_PATCH 0
#define KOKKOS_VERSION 40600
#define WEFT_DETAIL_KOKKOS_NUMBER(major, minor, patch) ((major) * 10000 + (minor) * 100 + (patch))
#define KOKKOS_VERSION_LESS(...) (KOKKOS_VERSION < WEFT_DETAIL_KOKKOS_NUMBER(__VA_ARGS__))
#define KOKKOS_VERSION_LESS_EQUAL(...) (KOKKOS_VERSION <= WEFT_DETAIL_KOKKOS_NUMBER(__VA_ARGS__))
#define KOKKOS_VERSION_GREATER(...) (KOKKOS_VERSION > WEFT_DETAIL_KOKKOS_NUMBER(__VA_ARGS__))
#define KOKKOS_VERSION_GREATER_EQUAL(...) (KOKKOS_VERSION >= WEFT_DETAIL_KOKKOS_NUMBER(__VA_ARGS__))
#define KOKKOS_VERSION_EQUAL(...) (KOKKOS_VERSION == WEFT_DETAIL_KOKKOS_NUMBER(__VA_ARGS__))

#define KOKKOS_ENABLE_SERIAL
#ifdef WEFT_HAS_OPENMP
#define KOKKOS_ENABLE_OPENMP
#endif
#ifdef WEFT_BACKEND_CUDA
#define KOKKOS_ENABLE_CUDA
#define KOKKOS_ENABLE_CUDA_LAMBDA
#endif
#define KOKKOS_HAS_SHARED_SPACE
#define KOKKOS_HAS_SHARED_HOST_PINNED_SPACE

#define KOKKOS_LAMBDA WEFT_LAMBDA
#define KOKKOS_CLASS_LAMBDA WEFT_CLASS_LAMBDA
#define KOKKOS_FUNCTION WEFT_FUNCTION
#define KOKKOS_INLINE_FUNCTION WEFT_FUNCTION inline
#define KOKKOS_FORCEINLINE_FUNCTION WEFT_FUNCTION inline __attribute__((always_inline))
#define KOKKOS_DEFAULTED_FUNCTION inline
#define KOKKOS_RESTRICT __restrict__

// Their code comes in a second pair of parentheses.
#define WEFT_DETAIL_UNWRAP(...) __VA_ARGS__
#define KOKKOS_IF_ON_HOST(code) WEFT_IF_HOST({WEFT_DETAIL_UNWRAP code})
#define KOKKOS_IF_ON_DEVICE(code) WEFT_IF_DEVICE({WEFT_DETAIL_UNWRAP code})

#ifdef NDEBUG
#define KOKKOS_ASSERT(...) \
  {                        \
  }
#else
#define KOKKOS_ASSERT(...)                                                  \
  {                                                                         \
    if (!static_cast<bool>(__VA_ARGS__))                                    \
      ::weft::abort("KOKKOS_ASSERT(" #__VA_ARGS__ ") failed in " __FILE__); \
  }
#endif
#define KOKKOS_EXPECTS KOKKOS_ASSERT
#define KOKKOS_ENSURES KOKKOS_ASSERT
