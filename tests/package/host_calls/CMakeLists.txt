# Kernels that call a function without WEFT_FUNCTION.
cmake_minimum_required(VERSION 3.25)
project(host_calls CXX)
find_package(weft REQUIRED)
foreach(name from_lambda from_weft)
  add_library(${name} OBJECT ${name}.cpp)
  target_link_libraries(${name} PRIVATE weft::weft)
endforeach()
