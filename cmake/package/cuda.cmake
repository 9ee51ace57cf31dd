# Enables the CUDA language in this folder, and gives weft::weft its architectures, nvcc flags and runtime.
include("${CMAKE_CURRENT_LIST_DIR}/cuda_sources.cmake")

if(NOT CMAKE_CUDA_COMPILER_LOADED)
  # Marked files and host-only files share objects, so one compiler should build the host side of both.
  if(NOT DEFINED CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
    set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
  endif()
  enable_language(CUDA)
endif()
cmake_language(DEFER CALL _weft_note_imported_users)

# Replaces nvcc's default architecture, which has no tensor cores for double, unless the user chose one.
function(_weft_choose_architectures)
  # CMake caches that default under this help text, which it otherwise uses only for $CUDAARCHS.
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(help STREQUAL "CUDA architectures" AND "$ENV{CUDAARCHS}" STREQUAL "" AND NOT _WEFT_ARCHITECTURES_SETTLED
     AND CMAKE_CUDA_ARCHITECTURES STREQUAL "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
    set_property(GLOBAL PROPERTY _WEFT_REPLACED_ARCHITECTURE "${CMAKE_CUDA_ARCHITECTURES}")
    set(architectures 80 90)
    if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
      string(REPLACE "-real" "" architectures "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
    endif()
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY VALUE "${architectures}")
  endif()
  set(_WEFT_ARCHITECTURES_SETTLED TRUE CACHE INTERNAL "Later values of CMAKE_CUDA_ARCHITECTURES are the user's")
  message(STATUS "weft: the CUDA architectures are ${CMAKE_CUDA_ARCHITECTURES}")
endfunction()

function(_weft_set_up_cuda)
  if(NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.2)
    message(FATAL_ERROR "weft: the cuda back end needs nvcc 12.2 or later, but the CUDA compiler is "
                        "${CMAKE_CUDA_COMPILER_ID} ${CMAKE_CUDA_COMPILER_VERSION} (${CMAKE_CUDA_COMPILER}).")
  endif()
  # CMake learnt nvcc's flag for C++20 in 3.25.2.
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  endif()
  _weft_choose_architectures()
  target_compile_options(weft::weft INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")

  # Host-only files call the runtime too, and CMake supplies it only to CUDA files.
  find_package(CUDAToolkit REQUIRED QUIET)
  set(shared "$<STREQUAL:$<UPPER_CASE:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>,SHARED>")
  target_link_libraries(weft::weft INTERFACE "$<IF:${shared},CUDA::cudart,CUDA::cudart_static>")

  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _weft_mark_cuda_sources)
endfunction()
