# Reads the WEFT_* options and defines weft::weft over WEFT_INCLUDE_DIR, for a checkout and an install alike.
# It may be included any number of times, from any folder. Languages can be enabled only at file scope.

if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/folders.cmake")

set(WEFT_BACKEND "" CACHE STRING "serial, openmp, cuda, hip, sycl or checked; empty means openmp where found, else serial")
set(WEFT_BOUNDS_CHECK AUTO CACHE STRING "Check every index of a view: ON, OFF, or AUTO for Debug builds only")
option(WEFT_STRICT_FP "Forbid implicit fused multiply-add, so that CPUs and GPUs compute the same terms" OFF)
option(WEFT_NATIVE "Compile for this machine's vector instructions" OFF)
option(WEFT_HOST_CALLS_AS_ERRORS "Have nvcc refuse a kernel that calls a function without WEFT_FUNCTION" OFF)

# Turns off implicit fused multiply-add for a target; `scope` is as for target_compile_options.
function(_weft_use_strict_fp target scope)
  target_compile_definitions(${target} ${scope} WEFT_STRICT_FP)
  target_compile_options(${target} ${scope}
    "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise;-Wno-overriding-option>"
    "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-ffp-contract=off>"
    "$<$<COMPILE_LANG_AND_ID:HIP,Clang>:-ffp-contract=off>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--fmad=false;-Xcompiler=-ffp-contract=off>")
endfunction()

# Gives an option to the C++ compiler, also in CUDA and HIP files.
function(_weft_add_host_option target scope option)
  target_compile_options(${target} ${scope} "$<$<COMPILE_LANGUAGE:CXX>:${option}>"
    "$<$<COMPILE_LANG_AND_ID:HIP,Clang>:${option}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:$<$<CUDA_COMPILER_ID:NVIDIA>:-Xcompiler=>${option}>")
endfunction()

# Sets WEFT_BACKEND to a back end that exists and that this compiler can build, or stops.
function(_weft_choose_backend)
  set(backends serial openmp cuda hip sycl checked)
  if(NOT WEFT_BACKEND STREQUAL "" AND NOT WEFT_BACKEND IN_LIST backends)
    list(JOIN backends ", " backends)
    message(FATAL_ERROR "weft: WEFT_BACKEND is \"${WEFT_BACKEND}\", but must be one of: ${backends}.")
  endif()
  if(NOT WEFT_BACKEND STREQUAL "serial")
    find_package(OpenMP QUIET COMPONENTS CXX)
  endif()
  if(WEFT_BACKEND STREQUAL "openmp" AND NOT OpenMP_CXX_FOUND)
    message(FATAL_ERROR "weft: WEFT_BACKEND is openmp, but ${CMAKE_CXX_COMPILER} has no OpenMP. "
                        "Install its runtime (libomp-dev for clang), or pass -DWEFT_BACKEND=serial.")
  elseif(WEFT_BACKEND STREQUAL "" AND OpenMP_CXX_FOUND)
    set(WEFT_BACKEND openmp PARENT_SCOPE)
  elseif(WEFT_BACKEND STREQUAL "")
    set(WEFT_BACKEND serial PARENT_SCOPE)
  endif()
endfunction()

function(_weft_define_target)
  # Imported even in a checkout, so that a project can export its own targets that link weft::weft.
  add_library(weft::weft INTERFACE IMPORTED GLOBAL)
  set_target_properties(weft::weft PROPERTIES WEFT_BACKEND ${WEFT_BACKEND})
  string(TOUPPER ${WEFT_BACKEND} name)
  target_compile_definitions(weft::weft INTERFACE WEFT_BACKEND_${name})
  target_include_directories(weft::weft INTERFACE "${WEFT_INCLUDE_DIR}")
  target_compile_features(weft::weft INTERFACE cxx_std_20)

  if(WEFT_BOUNDS_CHECK STREQUAL "AUTO")
    target_compile_definitions(weft::weft INTERFACE "$<$<CONFIG:Debug>:WEFT_BOUNDS_CHECK>")
  elseif(WEFT_BOUNDS_CHECK)
    target_compile_definitions(weft::weft INTERFACE WEFT_BOUNDS_CHECK)
  endif()
  if(WEFT_STRICT_FP)
    _weft_use_strict_fp(weft::weft INTERFACE)
  endif()
  # g++ vectorises a loop after a check that no two of its streams of memory overlap, but by default only up
  # to 10 pairs. A kernel that reads and writes 19 components has 532.
  target_compile_options(weft::weft INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=vect-max-version-for-alias-checks=600>")
  if(WEFT_NATIVE)
    _weft_add_host_option(weft::weft INTERFACE -march=native)
  endif()
  if(WEFT_HOST_CALLS_AS_ERRORS AND WEFT_BACKEND STREQUAL "cuda")
    target_compile_options(weft::weft INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--Werror=cross-execution-space-call>")
    # nvcc reports no such call that stands in a system header, as weft's call of a user's join does.
    set_target_properties(weft::weft PROPERTIES SYSTEM OFF)
  endif()

  # Beside a GPU and with checked, the host spaces use OpenMP.
  if(TARGET OpenMP::OpenMP_CXX AND (WEFT_BACKEND STREQUAL "openmp" OR NOT (WEFT_BACKEND STREQUAL "serial" OR _WEFT_WITHOUT_OPENMP)))
    target_link_libraries(weft::weft INTERFACE OpenMP::OpenMP_CXX)
    target_compile_options(weft::weft INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:$<$<CUDA_COMPILER_ID:NVIDIA>:-Xcompiler=>-fopenmp>")
    if(WEFT_BACKEND STREQUAL "hip")
      target_compile_options(weft::weft INTERFACE "$<$<COMPILE_LANGUAGE:HIP>:-fopenmp>")
    endif()
    if(WEFT_BACKEND STREQUAL "hip" OR CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
      target_compile_definitions(weft::weft INTERFACE WEFT_HAS_OPENMP)
    endif()
  endif()
  if(COMMAND _weft_set_up_${WEFT_BACKEND})
    cmake_language(CALL _weft_set_up_${WEFT_BACKEND})
  endif()
  message(STATUS "weft: the back end is ${WEFT_BACKEND}")
endfunction()

_weft_choose_backend()
if(TARGET weft::weft)
  get_target_property(_weft_first_backend weft::weft WEFT_BACKEND)
  if(NOT WEFT_BACKEND STREQUAL _weft_first_backend)
    message(FATAL_ERROR "weft: WEFT_BACKEND is ${WEFT_BACKEND} here, but was ${_weft_first_backend} "
                        "where weft was first loaded. One build has one back end.")
  endif()
endif()
if(WEFT_BACKEND MATCHES "^(cuda|hip|sycl)$")
  include("${CMAKE_CURRENT_LIST_DIR}/${WEFT_BACKEND}.cmake")
endif()
if(NOT TARGET weft::weft)
  _weft_define_target()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/components.cmake")
