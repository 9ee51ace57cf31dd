# Builds the benchmark program. Only it links a vendor's BLAS, as the peer to beat.
find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
weft_add_program(weft_benchmarks ${sources})
target_include_directories(weft_benchmarks PRIVATE .)
target_link_libraries(weft_benchmarks PRIVATE benchmark::benchmark)

if(WEFT_BACKEND STREQUAL "cuda")
  target_link_libraries(weft_benchmarks PRIVATE CUDA::cublas)
else()
  find_package(OpenBLAS REQUIRED)
  target_include_directories(weft_benchmarks SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(weft_benchmarks PRIVATE ${OpenBLAS_LIBRARIES})
endif()
