# A project that knows only Kokkos, as a package or as a source folder.
cmake_minimum_required(VERSION 3.16)
project(app CXX)
set(CMAKE_CXX_STANDARD 17)

add_executable(app main.cpp macros.cpp)

# Projects do this in a function, where no language can be enabled.
function(find_kokkos)
  find_package(Kokkos ${WANTED} REQUIRED)
  find_package(KokkosKernels 4 REQUIRED)
endfunction()

if(KOKKOS_SOURCE)
  add_subdirectory("${KOKKOS_SOURCE}" kokkos)
  include("${Kokkos_BINARY_DIR}/KokkosConfigCommon.cmake")
else()
  find_kokkos()
  include("${Kokkos_DIR}/KokkosConfigCommon.cmake")
endif()
kokkos_check(DEVICES Serial)
kokkos_check(DEVICES HIP RETURN_VALUE has_hip)
message(STATUS "version: ${Kokkos_VERSION}, devices: ${Kokkos_DEVICES}, HIP: ${has_hip}")
if(has_hip)
  kokkos_check(ARCH AMD_GFX942 OPTIONS HIP_RELOCATABLE_DEVICE_CODE RETURN_VALUE has_both)
  message(STATUS "GPUs: ${Kokkos_HIP_ARCHITECTURES}, MI300: ${Kokkos_ARCH_AMD_GFX942}, and relocatable: ${has_both}")
endif()

kokkos_compilation(TARGET app)
target_link_libraries(app Kokkos::kokkos Kokkos::kokkoskernels)
if(Kokkos_ENABLE_HIP_RELOCATABLE_DEVICE_CODE OR Kokkos_ENABLE_SYCL_RELOCATABLE_DEVICE_CODE)
  add_library(term STATIC term.cpp)
  target_compile_definitions(term INTERFACE TERM_IN_LIBRARY)
  target_link_libraries(term Kokkos::kokkos)
  target_link_libraries(app term)
endif()
if(NOT Kokkos_ENABLE_CUDA)
  # C++17 allows this, and C++20 warns of it.
  file(CONFIGURE OUTPUT older.cpp CONTENT "void count(volatile int& counter) { ++counter; }\n")
  target_sources(app PRIVATE "${PROJECT_BINARY_DIR}/older.cpp")
  target_compile_options(app PRIVATE -Werror)
endif()

# Some projects build in the folder of a problem's own sources, and add that folder too.
file(WRITE "${PROJECT_BINARY_DIR}/CMakeLists.txt" "")
add_subdirectory("${PROJECT_BINARY_DIR}" problem)
