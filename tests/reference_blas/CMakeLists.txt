# Has the test programs of the reference BLAS and of LAPACK, from Debian, judge weft through its Fortran symbols.
find_path(WEFT_BLAS_TEST_DIR xblat3d PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas NO_DEFAULT_PATH
          DOC "The folder of the reference BLAS test programs and their inputs")
if(NOT WEFT_BLAS_TEST_DIR)
  message(STATUS "weft: the reference BLAS tests are left out, as libblas-test is not installed")
  return()
endif()
find_path(WEFT_LAPACK_TEST_DIR xlintstd PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lapack NO_DEFAULT_PATH
          DOC "The folder of LAPACK's test programs")
if(NOT WEFT_LAPACK_TEST_DIR)
  message(STATUS "weft: LAPACK's tests are left out, as liblapack-test is not installed")
endif()

add_library(blas_shim MODULE)
add_library(lapack_shim MODULE)
target_link_options(lapack_shim PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/lapack_symbols.map")
set(number 0)
foreach(precision s d c z)
  math(EXPR number "${number} + 1")
  add_library(blas_shim_${precision} OBJECT routines.cpp)
  set_target_properties(blas_shim_${precision} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(blas_shim_${precision} PRIVATE WEFT_PRECISION=${number})
  # The matrices are tiny, so optimisation would only cost compile time.
  target_compile_options(blas_shim_${precision} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0>")
  target_link_libraries(blas_shim_${precision} PRIVATE weft::weft weft_warnings)
  target_link_libraries(blas_shim PRIVATE blas_shim_${precision} weft::weft)
  target_link_libraries(lapack_shim PRIVATE blas_shim_${precision} weft::weft)
  foreach(level 1 2 3)
    add_test(NAME reference_blas/${precision}${level} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/judge.sh"
      "${WEFT_BLAS_TEST_DIR}" "$<TARGET_FILE:blas_shim>" ${precision} ${level})
  endforeach()
  if(WEFT_LAPACK_TEST_DIR)
    add_test(NAME reference_lapack/${precision} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/judge_lapack.sh"
      "${WEFT_LAPACK_TEST_DIR}" "$<TARGET_FILE:lapack_shim>" ${precision})
  endif()
endforeach()
