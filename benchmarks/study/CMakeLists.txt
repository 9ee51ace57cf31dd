# Builds weft-study, and its tests if tests are wanted.
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

weft_find_python(WEFT_STUDY_PYTHON matplotlib "The Python that draws weft-study's charts")
set(python "$<IF:$<BOOL:${WEFT_STUDY_PYTHON}>,${WEFT_STUDY_PYTHON},python3>")

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp studies/*.cpp)
if(WEFT_BACKEND STREQUAL "cuda")
  list(APPEND sources machine/gpu.cu machine/by_hand_gpu.cu)
else()
  list(APPEND sources machine/cpu.cpp machine/by_hand_cpu.cpp)
endif()
if(WEFT_BACKEND STREQUAL "serial")
  set_source_files_properties(machine/by_hand_cpu.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
endif()
add_library(weft_study_kernels STATIC machine/machine.cpp ${sources})
target_include_directories(weft_study_kernels PUBLIC .)
target_link_libraries(weft_study_kernels PRIVATE weft_vendor weft::weft weft_warnings)
target_compile_definitions(weft_study_kernels
  PUBLIC STUDY_VERSION="${PROJECT_VERSION}"
  PRIVATE STUDY_BUILD_TYPE="$<CONFIG>"
          STUDY_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}$<$<BOOL:${CMAKE_CUDA_COMPILER_VERSION}>: and nvcc ${CMAKE_CUDA_COMPILER_VERSION}>")
# Valgrind cannot run AVX-512, and must count the code that is timed. The tuned kernels still use it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(weft_study_kernels PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-mno-avx512f>")
endif()

# The rest has no kernel, so nvcc never sees it. None of it is timed, and optimising it would take a minute.
file(GLOB sources CONFIGURE_DEPENDS meters/*.cpp run/*.cpp)
add_library(weft_study_runner STATIC ${sources})
target_include_directories(weft_study_runner PRIVATE "${WEFT_INCLUDE_DIR}")
target_link_libraries(weft_study_runner
  PUBLIC weft_study_kernels PRIVATE nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS} weft_warnings)
set_source_files_properties(main.cpp ${sources} PROPERTIES COMPILE_OPTIONS -O0)

add_executable(weft-study main.cpp)
target_link_libraries(weft-study PRIVATE weft_study_runner CLI11::CLI11 weft_warnings)
target_compile_definitions(weft-study PRIVATE STUDY_PYTHON="${python}")
set_target_properties(weft-study PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/report" report/*.py)
foreach(module IN LISTS modules)
  configure_file(report/${module} ../weft-study-report/${module} COPYONLY)
endforeach()

if(WEFT_BUILD_TESTS)
  weft_add_program(test_weft_study tests/parts.cpp)
  target_link_libraries(test_weft_study PRIVATE weft_study_runner weft_test_main)
  weft_add_run(weft-study/parts test_weft_study)
  if(NOT WEFT_BACKEND STREQUAL "cuda")
    add_test(NAME weft-study/program COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/tests/program.py")
    set_tests_properties(weft-study/program PROPERTIES ENVIRONMENT "WEFT_STUDY=$<TARGET_FILE:weft-study>")
  endif()
endif()
