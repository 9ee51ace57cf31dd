# A project that knows only Kokkos, as a package or as a source folder.
cmake_minimum_required(VERSION 3.16)
project(app CXX)
set(CMAKE_CXX_STANDARD 17)

if(KOKKOS_SOURCE)
  add_subdirectory("${KOKKOS_SOURCE}" kokkos)
else()
  find_package(Kokkos 3.0 REQUIRED)
  find_package(KokkosKernels 4 REQUIRED)
endif()
kokkos_check(DEVICES Serial)
kokkos_check(DEVICES HIP RETURN_VALUE has_hip)
message(STATUS "devices: ${Kokkos_DEVICES}, HIP: ${has_hip}")

add_executable(app main.cpp)
target_link_libraries(app Kokkos::kokkos Kokkos::kokkoskernels)
