# Registers each case of check.sh, which uses weft as another project would.
set(cases find_package add_subdirectory fetch_content mixed_project mixed_project_with_fortran options
          bad_backend two_backends without_cmake kokkos_package kokkos_subdirectory kokkos_makefile)
set(environment "CMAKE=${CMAKE_COMMAND}" "CXX=${CMAKE_CXX_COMPILER}" "BACKEND=${WEFT_BACKEND}")
if(WEFT_BACKEND STREQUAL "cuda")
  list(APPEND cases cuda_not_enabled cuda_architectures host_only_launch host_calls)
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  list(APPEND environment "CUDACXX=${CMAKE_CUDA_COMPILER}" "CUDAARCHS=${architecture}"
                          "RUN_WITH_GPU=$<TARGET_FILE:run_with_gpu>")
elseif(WEFT_BACKEND STREQUAL "sycl")
  list(APPEND cases sycl_options sycl_kokkos_options sycl_without_device sycl_file_on_cpu same_names)
elseif(WEFT_BACKEND STREQUAL "hip")
  list(APPEND cases hip_architectures hip_language hip_kokkos_names hip_without_gpu hip_makefile hip_file_on_cpu
                    host_only_launch)
  list(APPEND environment "HIPFLAGS=${CMAKE_HIP_FLAGS}" "RUN_WITH_GPU=$<TARGET_FILE:run_with_gpu>")
endif()

if(WEFT_BUILD_MPI)
  list(APPEND cases mpi)
endif()
if(WEFT_BUILD_FFT AND WEFT_BUILD_HDF5 AND WEFT_BUILD_DLPACK)
  list(APPEND cases components)
  list(APPEND environment "DLPACK_ROOT=${WEFT_DLPACK_INCLUDE_DIR}")
endif()
foreach(case IN LISTS cases)
  add_test(NAME package/${case} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${case})
  set_tests_properties(package/${case} PROPERTIES ENVIRONMENT "${environment}" LABELS package SKIP_RETURN_CODE 77)
endforeach()
