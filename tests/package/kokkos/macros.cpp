// Kokkos's macros for a GPU agree with those of the compiler, which knows what it was asked to build.
#include <Kokkos_Macros.hpp>
#include <string_view>

#ifdef __gfx90a__
#if !defined(KOKKOS_ARCH_AMD_GFX90A) || !defined(KOKKOS_ARCH_VEGA90A) || !defined(KOKKOS_ARCH_VEGA)
#error "a name of gfx90a is missing"
#endif
#endif
#if defined(__gfx942__) && (!defined(KOKKOS_ARCH_AMD_GFX942) || defined(KOKKOS_ARCH_NAVI))
#error "gfx942 has the wrong names"
#endif
#ifdef __gfx1100__
#if !defined(KOKKOS_ARCH_AMD_GFX1100) || !defined(KOKKOS_ARCH_NAVI) || defined(KOKKOS_ARCH_VEGA)
#error "gfx1100 has the wrong names"
#endif
static_assert(std::string_view(KOKKOS_ARCH_AMD_GPU) == "gfx1100");
#endif

#if defined(__HIP__) && defined(__CLANG_RDC__) != defined(KOKKOS_ENABLE_HIP_RELOCATABLE_DEVICE_CODE)
#error "the macro for relocatable code is wrong"
#endif
