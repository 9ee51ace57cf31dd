# Finds weft a second time, and keeps its file away from nvcc.
find_package(weft REQUIRED)

add_library(storage STATIC storage.cpp)
target_link_libraries(storage PRIVATE weft::weft kernels)
set_source_files_properties(storage.cpp PROPERTIES WEFT_HOST_ONLY ON)
