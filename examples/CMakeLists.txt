# Each .cpp file here is a program that checks its own result, and ctest runs it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  weft_add_program(example_${name} "${source}")
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  weft_add_run(example/${name} example_${name})
endforeach()
