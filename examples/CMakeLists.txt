# Each example is a program that checks its own result, and ctest runs it.
function(weft_add_example name)
  weft_add_program(example_${name} ${ARGN})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  weft_optimize_less(example_${name})
  weft_add_run(example/${name} example_${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  weft_add_example(${name} "${source}")
endforeach()

# Optimising these under the sanitizers takes minutes, and their runs are too short to repay it.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  set_property(SOURCE array_tour.cpp least_squares.cpp eigen/block_host_only.cpp APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()

# These two must print the same on every back end. The digests are those of a run on one core.
set(conjugate_gradients_digest 0c1652750d3f6c2351432dc49ba40b12)
set(lennard_jones_digest 02a91be2bc6cf8dde2c6e0ffff6d6522)
foreach(name conjugate_gradients lennard_jones)
  _weft_use_strict_fp(example_${name} PRIVATE)
  weft_add_run(same_output/${name} example_${name} PRINTS ${${name}_digest})
endforeach()

find_package(Eigen3 QUIET)
if(Eigen3_FOUND)
  weft_add_example(eigen_block eigen/block_host_only.cpp)
  target_link_libraries(example_eigen_block PRIVATE Eigen3::Eigen)
else()
  message(STATUS "weft: the Eigen example is left out, as Eigen is not installed")
endif()

if(CMAKE_Fortran_COMPILER_LOADED)
  weft_add_example(fortran_array fortran/main.f90 fortran/laplacian.cpp)
else()
  message(STATUS "weft: the Fortran example is left out, as there is no Fortran compiler")
endif()

if(WEFT_BUILD_MPI)
  add_subdirectory(mpi)
endif()
