# Defines weft::weft for this checkout, installs the package, and builds weft's own programs on request.
cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Write a kernel once; run it on one core, OpenMP or CUDA")

set(WEFT_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
include(cmake/package/target.cmake)

option(WEFT_INSTALL "Install weft's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
if(WEFT_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(WEFT_BUILD_TESTS "Build the tests (needs Catch2 2.13 or 3)" OFF)
option(WEFT_BUILD_EXAMPLES "Build the examples" OFF)
option(WEFT_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark and a vendor BLAS)" OFF)
option(WEFT_WARNINGS_AS_ERRORS "Fail on a warning in weft's own programs" OFF)

include(cmake/own_programs.cmake)
enable_testing()
if(WEFT_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(WEFT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(WEFT_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
