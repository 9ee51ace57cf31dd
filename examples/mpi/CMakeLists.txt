# The examples that need MPI. tests/mpi/ checks that they print the same on any number of ranks.
foreach(name conjugate_gradients heat)
  weft_add_mpi_program(example_mpi_${name} ${name}.cpp)
  set_target_properties(example_mpi_${name} PROPERTIES OUTPUT_NAME ${name})
  _weft_use_strict_fp(example_mpi_${name} PRIVATE)
endforeach()

if(WEFT_BUILD_PETSC_EXAMPLE)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PETSC REQUIRED IMPORTED_TARGET PETSc)
  weft_add_mpi_program(example_mpi_petsc petsc.cpp)
  set_target_properties(example_mpi_petsc PROPERTIES OUTPUT_NAME petsc)
  target_link_libraries(example_mpi_petsc PRIVATE PkgConfig::PETSC)
endif()
