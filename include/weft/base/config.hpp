// Chooses the back end and defines the macros that hide the compilers' differences.
#pragma once

#if __cplusplus < 202002L
#error "weft: this library needs C++20; compile with -std=c++20"
// A missing header is fatal, which spares the thousands of errors that would follow.
#include <weft_needs_cxx20>
#endif

#include <cstddef>
#include <cstdint>

/// One of the three numbers of weft's version.
/// @{
#define WEFT_VERSION_MAJOR 0
#define WEFT_VERSION_MINOR 2
#define WEFT_VERSION_PATCH 0
/// @}

// Whether the build has a GPU of any vendor.
#if defined(WEFT_BACKEND_CUDA) || defined(WEFT_BACKEND_HIP) || defined(WEFT_BACKEND_SYCL)
#define WEFT_DETAIL_HAS_GPU
#endif

#if defined(WEFT_BACKEND_SERIAL) + defined(WEFT_BACKEND_OPENMP) + defined(WEFT_BACKEND_CUDA) +   \
        defined(WEFT_BACKEND_HIP) + defined(WEFT_BACKEND_SYCL) + defined(WEFT_BACKEND_CHECKED) > \
    1
#error "weft: define only one of WEFT_BACKEND_SERIAL, _OPENMP, _CUDA, _HIP, _SYCL and _CHECKED"
#elif !defined(WEFT_BACKEND_SERIAL) && !defined(WEFT_BACKEND_OPENMP) && !defined(WEFT_DETAIL_HAS_GPU) && \
    !defined(WEFT_BACKEND_CHECKED)
#if defined(__CUDACC__)
#define WEFT_BACKEND_CUDA
#define WEFT_DETAIL_HAS_GPU
#elif defined(_OPENMP)
#define WEFT_BACKEND_OPENMP
#else
#define WEFT_BACKEND_SERIAL
#endif
#endif

#if defined(WEFT_BACKEND_OPENMP) && !defined(_OPENMP)
#error "weft: the openmp back end needs the compiler's OpenMP flag (-fopenmp)"
#endif

/// Defined where `weft::OpenMP` exists: on the openmp back end, and beside a device when OpenMP is on.
#if defined(_OPENMP) && !defined(WEFT_BACKEND_SERIAL) && !defined(WEFT_HAS_OPENMP)
#define WEFT_HAS_OPENMP
#if defined(WEFT_DETAIL_HAS_GPU) && (defined(__HIP__) || defined(__CUDA__))
#error "weft: pass -DWEFT_HAS_OPENMP with -fopenmp, which Clang hides from its pass for the GPU"
#endif
#endif

// Intel's compiler reorders sums by default, and no macro tells. The bits of a reduction also depend on the
// user's own terms and joins, so this holds to the end of the file.
#if defined(__INTEL_LLVM_COMPILER) && !defined(__FAST_MATH__)
#pragma clang fp reassociate(off)
#endif

// The inline namespace makes a function that takes a view fail to link across back ends.
#if defined(WEFT_BACKEND_CUDA)
#define WEFT_NAMESPACE weft::inline cuda_backend
#elif defined(WEFT_BACKEND_HIP)
#define WEFT_NAMESPACE weft::inline hip_backend
#elif defined(WEFT_BACKEND_SYCL)
#define WEFT_NAMESPACE weft::inline sycl_backend
#elif defined(WEFT_BACKEND_CHECKED)
#define WEFT_NAMESPACE weft::inline checked_backend
#elif defined(WEFT_BACKEND_OPENMP)
#define WEFT_NAMESPACE weft::inline openmp_backend
#else
#define WEFT_NAMESPACE weft::inline serial_backend
#endif

#if defined(WEFT_BACKEND_CUDA) && defined(__CUDACC__) && !defined(__CUDA__)  // only Clang defines the last
#if !defined(__CUDACC_EXTENDED_LAMBDA__) || !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "weft: pass --extended-lambda and --expt-relaxed-constexpr to nvcc"
#endif
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1202
#error "weft: the cuda back end needs nvcc 12.2 or later"
#endif
#define WEFT_DETAIL_NVCC
#endif

/// The lanes of a wavefront on the hip back end: 64, or 32 for RDNA GPUs. CMake sets it from the
/// architectures.
#if defined(WEFT_BACKEND_HIP) && !defined(WEFT_HIP_WARP_LANES)
#define WEFT_HIP_WARP_LANES 64
#endif

// Whether this file can hold the GPU's kernels.
#if (defined(WEFT_BACKEND_CUDA) && defined(__CUDACC__)) || \
    (defined(WEFT_BACKEND_HIP) && defined(__HIP__)) ||     \
    (defined(WEFT_BACKEND_SYCL) && defined(SYCL_LANGUAGE_VERSION))
#define WEFT_DETAIL_GPU_KERNELS
#endif

// Such a file is compiled once for the host, and once for each GPU.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define WEFT_DETAIL_DEVICE_PASS
#endif

// A kernel's parameter that is read where it lies. nvcc 12 builds for sm_52 by default, which lacks this.
#if (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700) || (defined(__CUDA__) && __clang_major__ < 20)
#define WEFT_DETAIL_GRID_CONSTANT
#else
#define WEFT_DETAIL_GRID_CONSTANT __grid_constant__
#endif

// Functions that differ between a file with kernels and a host-only file of one program live in this inline
// namespace, so that the linker keeps both forms. A type must be the same in both, so a member function that
// differs has the attribute instead. CI's stage `file_kinds` finds those that lack either.
#if defined(WEFT_DETAIL_HAS_GPU) && !defined(WEFT_DETAIL_GPU_KERNELS)
#define WEFT_DETAIL_FILE_KIND host_only_file
#define WEFT_DETAIL_PER_FILE_KIND [[gnu::abi_tag("host_only_file")]]
#else
#define WEFT_DETAIL_FILE_KIND kernel_file
#define WEFT_DETAIL_PER_FILE_KIND
#endif

#if defined(WEFT_DETAIL_GPU_KERNELS) && (defined(__HIP__) || defined(__CUDA__))
#define WEFT_FUNCTION __attribute__((host, device))
#define WEFT_LAMBDA [=] __attribute__((host, device))
#define WEFT_CLASS_LAMBDA [ =, *this ] __attribute__((host, device))
#define WEFT_DEVICE __attribute__((device, always_inline)) inline
#elif defined(WEFT_DETAIL_GPU_KERNELS) && defined(WEFT_BACKEND_CUDA)
/// Marks a function that kernels call.
#define WEFT_FUNCTION __host__ __device__
/// Starts a kernel written as a lambda. It captures by value.
#define WEFT_LAMBDA [=] __host__ __device__
/// The same inside a member function. It captures a copy of the object.
#define WEFT_CLASS_LAMBDA [ =, *this ] __host__ __device__
#define WEFT_DEVICE __device__ __forceinline__
#else
#define WEFT_FUNCTION
#define WEFT_LAMBDA [=]
#define WEFT_CLASS_LAMBDA [ =, *this ]
#ifdef WEFT_DETAIL_GPU_KERNELS
#define WEFT_DEVICE __attribute__((always_inline)) inline
#endif
#endif

/// Like WEFT_FUNCTION, and makes the compiler inline the function.
#define WEFT_FORCE_INLINE [[gnu::always_inline]] WEFT_FUNCTION inline

// Comes before a WEFT_FUNCTION template that, with some arguments, calls host functions and is then for the
// host alone.
#ifdef WEFT_DETAIL_NVCC
#define WEFT_DETAIL_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define WEFT_DETAIL_EITHER_SIDE
#endif

// WEFT_FORCE_INLINE for a lambda.
#define WEFT_DETAIL_INLINED __attribute__((always_inline))

// State that all shared libraries of a program must share, also under -fvisibility=hidden.
#define WEFT_SHARED_SYMBOL [[gnu::visibility("default")]]

#define WEFT_DETAIL_PRAGMA(text) _Pragma(#text)

// These enclose the calls of a user's body. It chooses the type of its indices, so their conversion is meant.
#define WEFT_DETAIL_CONVERTS_INDICES_BEGIN                  \
  WEFT_DETAIL_PRAGMA(GCC diagnostic push)                   \
  WEFT_DETAIL_PRAGMA(GCC diagnostic ignored "-Wconversion") \
  WEFT_DETAIL_PRAGMA(GCC diagnostic ignored "-Wsign-conversion")
#define WEFT_DETAIL_CONVERTS_INDICES_END WEFT_DETAIL_PRAGMA(GCC diagnostic pop)

// GCC unrolls a short loop before it thinks of vectorising it. nvcc's front end does not know this pragma.
#if defined(__clang__) || defined(__CUDACC__)
#define WEFT_DETAIL_KEEP_LOOP
#else
#define WEFT_DETAIL_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

#if defined(WEFT_DETAIL_GPU_KERNELS) && defined(WEFT_DETAIL_DEVICE_PASS)
#define WEFT_IF_HOST(...)
#define WEFT_IF_DEVICE(...) __VA_ARGS__
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_UNROLL_BY(times) WEFT_DETAIL_PRAGMA(unroll times)
#else
/// Inside a WEFT_FUNCTION, keeps the statements only in the code for the CPU.
#define WEFT_IF_HOST(...) __VA_ARGS__
/// Inside a WEFT_FUNCTION, keeps the statements only in the code for the GPU.
#define WEFT_IF_DEVICE(...)
/// Unrolls the next loop completely on a GPU. On a CPU it does nothing.
#define WEFT_UNROLL
/// Unrolls the next loop this many times on a GPU. On a CPU it does nothing.
#define WEFT_UNROLL_BY(times)
#endif

// The driver of a CPU device takes several times as long to compile a kernel whose loops are unrolled.
#if defined(WEFT_BACKEND_SYCL) && defined(WEFT_SYCL_KEEP_LOOPS)
#undef WEFT_UNROLL
#undef WEFT_UNROLL_BY
#define WEFT_UNROLL
#define WEFT_UNROLL_BY(times)
#endif

// A small array stays in registers only if every loop over it is unrolled, on a CPU too.
#if defined(WEFT_DETAIL_NVCC) || defined(WEFT_DETAIL_DEVICE_PASS)
#define WEFT_DETAIL_UNROLL_SMALL WEFT_UNROLL
#else
#define WEFT_DETAIL_UNROLL_SMALL _Pragma("GCC unroll 8")
#endif

// A statement that is compiled only for the side on which it runs, as its functions may exist there alone.
#define WEFT_DETAIL_ON_SIDE(on_cpu, ...) \
  if constexpr (on_cpu) {                \
    WEFT_IF_HOST(__VA_ARGS__;)           \
  } else {                               \
    WEFT_IF_DEVICE(__VA_ARGS__;)         \
  }

namespace WEFT_NAMESPACE {

/// The type of indices, offsets and counts: signed, 64 bits.
using Index = std::int64_t;

namespace detail {

#ifdef WEFT_BACKEND_CHECKED
constexpr bool simulates_device = true;
#else
constexpr bool simulates_device = false;
#endif

#ifdef WEFT_BACKEND_CUDA
constexpr bool builds_for_cuda = true;
#else
constexpr bool builds_for_cuda = false;
#endif

#ifdef WEFT_BACKEND_HIP
constexpr bool builds_for_hip = true;
#else
constexpr bool builds_for_hip = false;
#endif

#ifdef WEFT_BACKEND_SYCL
constexpr bool builds_for_sycl = true;
#else
constexpr bool builds_for_sycl = false;
#endif

#if defined(WEFT_BOUNDS_CHECK) || defined(WEFT_BACKEND_CHECKED)
constexpr bool bounds_check = true;
#else
constexpr bool bounds_check = false;
#endif

#ifdef WEFT_STRICT_FP
constexpr bool strict_fp = true;
#else
constexpr bool strict_fp = false;
#endif

// Says whether a thread has done the work that others are waiting for. Where a warp's lanes run in step, a
// lane that leaves a loop waits for the others. The compiler must then not move that work to the way out.
#if defined(WEFT_DETAIL_DEVICE_PASS) && !defined(__CUDA_ARCH__)
using DoneFlag = volatile bool;
#else
using DoneFlag = bool;
#endif

inline constexpr int max_rank = 8;

template <class...>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace WEFT_NAMESPACE
