# The examples that need MPI. tests/mpi/ checks that they print the same on any number of ranks.
foreach(name conjugate_gradients heat)
  weft_add_mpi_program(example_mpi_${name} ${name}.cpp)
  set_target_properties(example_mpi_${name} PROPERTIES OUTPUT_NAME ${name})
  _weft_use_strict_fp(example_mpi_${name} PRIVATE)
endforeach()
