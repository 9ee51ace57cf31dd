# Gets weft through another package's imported target, which only this folder can see.
find_package(weft REQUIRED)
add_library(other::package INTERFACE IMPORTED)
target_link_libraries(other::package INTERFACE weft::weft)

add_library(kernels SHARED scale.cpp)
target_link_libraries(kernels PUBLIC other::package)
target_include_directories(kernels PUBLIC ..)
