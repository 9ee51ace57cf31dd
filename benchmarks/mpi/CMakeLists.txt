# Builds the MPI benchmarks. Run them under mpirun.
weft_add_mpi_program(weft_mpi_benchmarks main.cpp)
if(WEFT_BACKEND STREQUAL "serial")
  target_compile_options(weft_mpi_benchmarks PRIVATE -fopenmp-simd)
endif()
