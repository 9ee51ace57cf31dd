# Helpers for weft's own MPI programs. Users' builds never load this file.
find_package(MPI 3 REQUIRED COMPONENTS CXX)

# Open MPI on this machine alone: as any user, with more ranks than cores, and on no network but loopback.
set(weft_mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
  "MPIEXEC=${MPIEXEC_EXECUTABLE}")

function(weft_add_mpi_program target)
  weft_add_program(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE weft::mpi)
endfunction()

# Has ctest run a COMMAND that starts ranks, with further settings after ENVIRONMENT.
function(weft_add_mpi_run name)
  cmake_parse_arguments(PARSE_ARGV 1 run "" "" "COMMAND;ENVIRONMENT")
  if(TARGET run_with_gpu)
    list(PREPEND run_COMMAND "$<TARGET_FILE:run_with_gpu>")
  endif()
  add_test(NAME mpi/${name} COMMAND ${run_COMMAND})
  set_tests_properties(mpi/${name} PROPERTIES
    ENVIRONMENT "${weft_mpi_environment};${run_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 300 RESOURCE_LOCK mpi)
endfunction()
