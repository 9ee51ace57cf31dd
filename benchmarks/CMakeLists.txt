# Builds the benchmark program. Only it links a vendor's BLAS, as the peer to beat.
find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
weft_add_program(weft_benchmarks ${sources})
target_include_directories(weft_benchmarks PRIVATE .)
target_link_libraries(weft_benchmarks PRIVATE benchmark::benchmark)

if(WEFT_BACKEND STREQUAL "cuda")
  target_sources(weft_benchmarks PRIVATE by_hand/gpu.cu)
  target_link_libraries(weft_benchmarks PRIVATE CUDA::cublas)
else()
  target_sources(weft_benchmarks PRIVATE by_hand/cpu.cpp)
  if(WEFT_BACKEND STREQUAL "serial")
    set_source_files_properties(by_hand/cpu.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
  endif()
  find_package(OpenBLAS REQUIRED)
  target_include_directories(weft_benchmarks SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(weft_benchmarks PRIVATE ${OpenBLAS_LIBRARIES} ${CMAKE_DL_LIBS})
  # Its functions are looked up by name, so the linker must not drop it as unused.
  target_link_options(weft_benchmarks PRIVATE LINKER:--no-as-needed)
endif()

# Where a short loop happens to lie can change its speed by a tenth, which would drown what is compared.
target_compile_options(weft_benchmarks PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-falign-functions=64;-falign-loops=64>")
