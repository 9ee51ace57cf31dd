# A user's project that builds the examples and the manual's programs of each release against today's weft, and opens
# the files that the release wrote. Nothing in a release's folder may change.
cmake_minimum_required(VERSION 3.25)
project(released CXX Fortran)
set(WEFT_STRICT_FP ON)  # for the digests
set(checkout "${PROJECT_SOURCE_DIR}/../..")
add_subdirectory("${checkout}" weft)
include("${checkout}/cmake/own_programs.cmake")
include("${checkout}/cmake/own_mpi.cmake")
find_package(Eigen3 REQUIRED)
weft_find_python(python matplotlib "A Python that has Matplotlib")
enable_testing()

# Users' programs are not held to weft's warnings, and one that is not optimised compiles faster.
set_property(TARGET weft_warnings PROPERTY INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-O0>")

set(conjugate_gradients_digest 0c1652750d3f6c2351432dc49ba40b12)
set(lennard_jones_digest 02a91be2bc6cf8dde2c6e0ffff6d6522)
foreach(folder examples manual)
  file(GLOB sources 0.1/${folder}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    weft_add_program(${folder}_${name} "${source}")
    if(DEFINED ${name}_digest)
      weft_add_run(0.1/${folder}/${name} ${folder}_${name} PRINTS ${${name}_digest})
    else()
      weft_add_run(0.1/${folder}/${name} ${folder}_${name})
    endif()
  endforeach()
endforeach()

weft_add_program(eigen_block 0.1/examples/eigen/block_host_only.cpp)
target_link_libraries(eigen_block PRIVATE Eigen3::Eigen)
weft_add_run(0.1/examples/eigen eigen_block)
weft_add_program(fortran_array 0.1/examples/fortran/main.f90 0.1/examples/fortran/laplacian.cpp)
weft_add_run(0.1/examples/fortran fortran_array)

foreach(name conjugate_gradients heat)
  weft_add_mpi_program(mpi_${name} 0.1/examples/mpi/${name}.cpp)
  weft_add_mpi_run(0.1/${name} COMMAND "${checkout}/tests/mpi/programs.sh" ${name} "$<TARGET_FILE:mpi_${name}>")
endforeach()

weft_add_program(open_arrays open_arrays.cpp)
weft_add_run(0.1/files/arrays open_arrays "${PROJECT_SOURCE_DIR}/0.1/files")
add_test(NAME 0.1/files/results COMMAND "${python}" -B "${PROJECT_SOURCE_DIR}/open_results.py")
