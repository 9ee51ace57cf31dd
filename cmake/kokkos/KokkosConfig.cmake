# What find_package(Kokkos) loads from this folder: weft, under Kokkos's names.
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)
find_package(weft REQUIRED CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}/../../cmake/weft" NO_DEFAULT_PATH)
include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")
set(KokkosKernels_DIR "${CMAKE_CURRENT_LIST_DIR}")
cmake_policy(POP)
