# Builds weft_sweep, which has the sections "sweep" and "fixed", and its tests if tests are wanted.
file(GLOB kinds CONFIGURE_DEPENDS kinds/*.cpp)
weft_add_program(weft_sweep ${kinds} data.cpp main_host_only.cpp run_host_only.cpp trial_host_only.cpp
                 child_process_host_only.cpp peers/blas_host_only.cpp)
target_link_libraries(weft_sweep PRIVATE weft_by_hand weft_vendor weft_measure)
set_target_properties(weft_sweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")

if(WEFT_BACKEND STREQUAL "cuda")
  target_sources(weft_sweep PRIVATE peers/gpu.cu peers/gpu_reduce.cu peers/gpu_sort.cu)
  target_link_libraries(weft_sweep PRIVATE CUDA::cublas CUDA::curand)
else()
  target_sources(weft_sweep PRIVATE peers/cpu.cpp peers/cpu_maths.cpp peers/cpu_sort.cpp)
  target_include_directories(weft_sweep SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  # clang reports what libstdc++'s own sorts use.
  set_source_files_properties(peers/cpu_sort.cpp PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)
  # glibc declares its vector maths only under -ffast-math.
  set(vector_maths -ffast-math)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND vector_maths -mprefer-vector-width=512 "$<$<CXX_COMPILER_ID:Clang>:-fveclib=libmvec>")
  endif()
  set_source_files_properties(peers/cpu_maths.cpp PROPERTIES COMPILE_OPTIONS "${vector_maths}")
endif()
if(WEFT_BACKEND STREQUAL "serial")
  target_compile_options(weft_sweep PRIVATE -fopenmp-simd -Wno-unknown-pragmas)
endif()

if(WEFT_BUILD_TESTS)
  weft_add_run(weft_sweep/quick weft_sweep sweep fixed --quick --seed 1 --draws 12)
endif()
