# A project as large codes are laid out: libraries in sibling folders, strict flags, Fortran, a host-only file.
cmake_minimum_required(VERSION 3.25)
project(mixed CXX)
if(WITH_FORTRAN)
  enable_language(Fortran)
endif()
if(WEFT_BACKEND STREQUAL "cuda")
  enable_language(CUDA)
endif()

string(APPEND CMAKE_CXX_FLAGS " -DFROM_CXX_FLAGS=1,2 -fstack-protector-all")
string(APPEND CMAKE_CXX_FLAGS_DEBUG " -D FROM_DEBUG_FLAGS")
string(APPEND CMAKE_CXX_FLAGS_RELEASE " -DFROM_RELEASE_FLAGS")
add_library(project_options INTERFACE)
target_compile_options(project_options INTERFACE
  -Wall -Wpedantic -Werror
  "$<$<COMPILE_LANGUAGE:CXX>:-DFROM_CXX_OPTIONS;-fwrapv>"
  "$<$<CONFIG:Release>:$<$<COMPILE_LANGUAGE:CXX>:-DFROM_RELEASE_FLAGS>>")

# This reaches weft only through libraries that do not exist yet.
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels storage project_options)
if(WITH_FORTRAN)
  target_sources(app PRIVATE total.f90)
  target_compile_definitions(app PRIVATE WITH_FORTRAN)
endif()

add_subdirectory(kernels)
add_subdirectory(storage)

# A private link passes nothing on, so this stays a plain C++ program.
add_library(hidden STATIC hidden.cpp)
target_link_libraries(hidden PRIVATE "$<BUILD_INTERFACE:kernels>")
add_executable(bystander bystander.cpp)
target_link_libraries(bystander PRIVATE hidden)
