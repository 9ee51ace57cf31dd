# The smallest project that uses weft::mpi.
cmake_minimum_required(VERSION 3.25)
project(with_mpi CXX)
find_package(weft REQUIRED ${COMPONENT})
add_executable(app main.cpp)
target_link_libraries(app PRIVATE weft::mpi)
