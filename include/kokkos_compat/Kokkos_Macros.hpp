// Kokkos's macros, in terms of weft's.
#pragma once

#if defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK) && !defined(WEFT_BOUNDS_CHECK)
#define WEFT_BOUNDS_CHECK
#endif

#include "weft/base/config.hpp"

// The release that this layer answers to. A build that asks for another of 3 to 5 is told that one.
#if !defined(WEFT_KOKKOS_VERSION) || WEFT_KOKKOS_VERSION == 40601
#define KOKKOS_VERSION 40601
#define KOKKOS_VERSION_MAJOR 4
#define KOKKOS_VERSION_MINOR 6
#define KOKKOS_VERSION_PATCH 1
#else
#define KOKKOS_VERSION WEFT_KOKKOS_VERSION
#define KOKKOS_VERSION_MAJOR (KOKKOS_VERSION / 10000)
#define KOKKOS_VERSION_MINOR (KOKKOS_VERSION / 100 % 100)
#define KOKKOS_VERSION_PATCH (KOKKOS_VERSION % 100)
#endif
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
#define KOKKOS_ENABLE_CUDA_CONSTEXPR
#elif defined(WEFT_BACKEND_HIP)
#define KOKKOS_ENABLE_HIP
#elif defined(WEFT_BACKEND_SYCL)
#define KOKKOS_ENABLE_SYCL
#endif
#if defined(__CUDACC_RDC__) && !defined(KOKKOS_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE)
#define KOKKOS_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE
#endif
#if defined(WEFT_BACKEND_HIP) && defined(__CLANG_RDC__) && !defined(KOKKOS_ENABLE_HIP_RELOCATABLE_DEVICE_CODE)
#define KOKKOS_ENABLE_HIP_RELOCATABLE_DEVICE_CODE
#endif
#if (defined(WEFT_BOUNDS_CHECK) || defined(WEFT_BACKEND_CHECKED)) && \
    !defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
#define KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
#endif
#if __cplusplus > 202002L
#define KOKKOS_ENABLE_CXX23
#else
#define KOKKOS_ENABLE_CXX20
#endif
#define KOKKOS_ENABLE_COMPLEX_ALIGN
#define KOKKOS_ENABLE_CXX11_DISPATCH_LAMBDA
#define KOKKOS_ENABLE_LIBDL
#define KOKKOS_HAS_SHARED_SPACE
#define KOKKOS_HAS_SHARED_HOST_PINNED_SPACE

// The build defines a GPU's own macro, and these are Kokkos's older names for it.
#ifdef KOKKOS_ARCH_AMD_GFX900
#define KOKKOS_ARCH_VEGA900 1
#endif
#ifdef KOKKOS_ARCH_AMD_GFX906
#define KOKKOS_ARCH_VEGA906 1
#endif
#ifdef KOKKOS_ARCH_AMD_GFX908
#define KOKKOS_ARCH_VEGA908 1
#endif
#ifdef KOKKOS_ARCH_AMD_GFX90A
#define KOKKOS_ARCH_VEGA90A 1
#endif
#ifdef KOKKOS_ARCH_AMD_GFX1030
#define KOKKOS_ARCH_NAVI1030 1
#endif
#ifdef KOKKOS_ARCH_AMD_GFX1100
#define KOKKOS_ARCH_NAVI1100 1
#endif

// Programs tell the width of a wavefront from these two.
#if defined(WEFT_BACKEND_HIP) && WEFT_HIP_WARP_LANES == 64
#define KOKKOS_ARCH_VEGA 1
#elif defined(WEFT_BACKEND_HIP)
#define KOKKOS_ARCH_NAVI 1
#endif
#ifdef WEFT_DETAIL_AMD_GPU
#define KOKKOS_ARCH_AMD_GPU WEFT_DETAIL_TEXT_OF(WEFT_DETAIL_AMD_GPU)
#endif

#ifdef __NVCC__
#define KOKKOS_COMPILER_NVCC (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ * 10)
#endif
#if defined(__INTEL_LLVM_COMPILER)
#define KOKKOS_COMPILER_INTEL_LLVM __INTEL_LLVM_COMPILER
#elif defined(__clang__)
#define KOKKOS_COMPILER_CLANG (__clang_major__ * 100 + __clang_minor__ * 10 + __clang_patchlevel__)
#elif defined(__GNUC__)
#define KOKKOS_COMPILER_GNU (__GNUC__ * 100 + __GNUC_MINOR__ * 10 + __GNUC_PATCHLEVEL__)
#endif

#define KOKKOS_MEMORY_ALIGNMENT 64
#define KOKKOS_INVALID_INDEX (~std::size_t(0))
#define KOKKOS_IMPL_CTOR_DEFAULT_ARG KOKKOS_INVALID_INDEX

#define KOKKOS_LAMBDA WEFT_LAMBDA
#define KOKKOS_CLASS_LAMBDA WEFT_CLASS_LAMBDA
#define KOKKOS_FUNCTION WEFT_FUNCTION
#define KOKKOS_INLINE_FUNCTION WEFT_FUNCTION inline
#define KOKKOS_FORCEINLINE_FUNCTION WEFT_FUNCTION inline __attribute__((always_inline))
#define KOKKOS_DEFAULTED_FUNCTION inline
#define KOKKOS_INLINE_FUNCTION_DELETED inline
#if defined(WEFT_BACKEND_SYCL) && defined(SYCL_EXTERNAL)
#define KOKKOS_RELOCATABLE_FUNCTION SYCL_EXTERNAL
#else
#define KOKKOS_RELOCATABLE_FUNCTION WEFT_FUNCTION
#endif
#define KOKKOS_FORCEINLINE_LAMBDA WEFT_LAMBDA
#define KOKKOS_FORCEINLINE_CLASS_LAMBDA WEFT_CLASS_LAMBDA
#define KOKKOS_DEDUCTION_GUIDE
#define KOKKOS_RESTRICT __restrict__
#define KOKKOS_ATTRIBUTE_NODISCARD [[nodiscard]]
#define KOKKOS_DEPRECATED [[deprecated]]
#define KOKKOS_DEPRECATED_WITH_COMMENT(comment) [[deprecated(comment)]]
#define KOKKOS_IMPL_FORCEINLINE inline __attribute__((always_inline))
#if defined(__CUDACC__) || defined(__HIP__)
#define KOKKOS_IMPL_HOST_FUNCTION __host__
#define KOKKOS_IMPL_DEVICE_FUNCTION __device__
#else
#define KOKKOS_IMPL_HOST_FUNCTION
#define KOKKOS_IMPL_DEVICE_FUNCTION
#endif

// Their code comes in a second pair of parentheses.
#define WEFT_DETAIL_UNWRAP(...) __VA_ARGS__
#define KOKKOS_IF_ON_HOST(code) WEFT_IF_HOST({WEFT_DETAIL_UNWRAP code})
#define KOKKOS_IF_ON_DEVICE(code) WEFT_IF_DEVICE({WEFT_DETAIL_UNWRAP code})

#define WEFT_DETAIL_QUOTED(text) #text
#define WEFT_DETAIL_TEXT_OF(macro) WEFT_DETAIL_QUOTED(macro)

#if defined(NDEBUG) && !defined(KOKKOS_ENABLE_DEBUG)
#define KOKKOS_ASSERT(...) \
  {                        \
  }
#else
#define KOKKOS_ASSERT(...)                                                \
  {                                                                       \
    if (!static_cast<bool>(__VA_ARGS__))                                  \
      ::weft::abort("KOKKOS_ASSERT(" #__VA_ARGS__ ") failed in " __FILE__ \
                    ", line " WEFT_DETAIL_TEXT_OF(__LINE__));             \
  }
#endif
#define KOKKOS_EXPECTS KOKKOS_ASSERT
#define KOKKOS_ENSURES KOKKOS_ASSERT
