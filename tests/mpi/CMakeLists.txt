# The tests that need several ranks. `filter` comes from the folder above.
weft_add_mpi_program(test_mpi grids.cpp messages.cpp solvers.cpp)
target_link_libraries(test_mpi PRIVATE weft_test_main)
_weft_use_strict_fp(test_mpi PRIVATE)
set(start "${MPIEXEC_EXECUTABLE}" -n)
set(program "$<TARGET_FILE:test_mpi>" --order lex)  # all ranks must take the cases in one order
weft_add_mpi_run(shared_memory COMMAND ${start} 4 ${program} "${filter}")
weft_add_mpi_run(loopback COMMAND ${start} 3 ${program} "~[slow]"
  ENVIRONMENT OMPI_MCA_btl=self,tcp WEFT_MPI_SHARED_MEMORY=0)
# The simulated GPU's memory is the host's, so any MPI can stand in for one that takes device buffers.
if(WEFT_BACKEND STREQUAL "checked")
  weft_add_mpi_run(device_buffers COMMAND ${start} 2 ${program} "~[slow]" ENVIRONMENT WEFT_MPI_DEVICE_BUFFERS=1)
endif()

weft_add_mpi_program(mpi_lifetimes lifetimes_host_only.cpp)
weft_add_mpi_run(lifetimes COMMAND ${start} 3 "$<TARGET_FILE:mpi_lifetimes>")

weft_add_mpi_program(mpi_failing failing_host_only.cpp)
set(check "${CMAKE_CURRENT_SOURCE_DIR}/programs.sh")
weft_add_mpi_run(guard COMMAND "${check}" guard "$<TARGET_FILE:mpi_failing>")
if(WEFT_BUILD_EXAMPLES)
  weft_add_mpi_run(heat COMMAND "${check}" heat "$<TARGET_FILE:example_mpi_heat>")
  weft_add_mpi_run(conjugate_gradients
    COMMAND "${check}" conjugate_gradients "$<TARGET_FILE:example_mpi_conjugate_gradients>")
endif()
if(WEFT_BUILD_EXAMPLES AND WEFT_BUILD_PETSC_EXAMPLE)
  weft_add_mpi_run(petsc COMMAND "${check}" petsc "$<TARGET_FILE:example_mpi_petsc>")
endif()
