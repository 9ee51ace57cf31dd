# The smallest project that uses weft, in each of the three ways.
cmake_minimum_required(VERSION 3.25)
project(simple CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
if(ENABLE_CUDA)
  enable_language(CUDA)
elseif(MAIN_IS_HIP)
  enable_language(HIP)
  set_source_files_properties(main.cpp PROPERTIES LANGUAGE HIP)
endif()

# Made before weft is loaded, so it starts with none of weft's settings.
add_executable(app main.cpp)
set_target_properties(app PROPERTIES WEFT_HOST_ONLY "${HOST_ONLY}")

if(WEFT_FOLDER)
  add_subdirectory("${WEFT_FOLDER}" weft)
elseif(WEFT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY "${WEFT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(weft)
else()
  find_package(weft 0.1 REQUIRED)  # as a project that was written for the first release asks
  find_package(weft REQUIRED)
endif()
target_link_libraries(app PRIVATE weft::weft)
