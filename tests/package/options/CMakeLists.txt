# One file per language under weft::weft. It is only configured: the test reads its compile commands.
cmake_minimum_required(VERSION 3.25)
project(options C CXX)
find_package(weft REQUIRED)

file(TOUCH "${PROJECT_BINARY_DIR}/kernel.cpp" "${PROJECT_BINARY_DIR}/plain.c")
add_executable(app kernel.cpp plain.c)
target_link_libraries(app PRIVATE weft::weft)
