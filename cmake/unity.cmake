# Compiles a program's files as one, so that they share their headers and instantiations.
#
# CMake's own UNITY_BUILD takes no CUDA files before 3.31, and lets two files' functions overload each other.

# Lists the functions, variables and types that a file declares outside any class. clang-format starts them in column 1.
function(_weft_declared_names text out)
  string(REGEX REPLACE "\\[\\[[^]]*\\]\\] *" "" text "${text}")
  string(REGEX REPLACE "[][;\\]" "=" text "${text}")
  string(REGEX MATCHALL "\n[A-Za-z_][^\n({=]*[({=]" names "${text}")
  list(FILTER names EXCLUDE REGEX "^\n([A-Z0-9_]+\\(|(namespace|using|static_assert)[ (]|template <[^>]*.$)")
  list(TRANSFORM names REPLACE "^.*[^A-Za-z0-9_]([A-Za-z_][A-Za-z0-9_]*)[^A-Za-z0-9_]*$" "\\1")
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# Replaces those files in the list named `variable` that can be joined with one file that includes them.
# A file stays apart if joining could change its meaning or another's: it has macros, pragmas or compile options of its
# own, it is host-only, or it declares a name that an earlier file does. Files with a using-directive come last.
function(weft_join_sources name variable)
  if(NOT WEFT_UNITY_BUILD)
    return()
  endif()
  set(apart "")
  set(includes "")
  set(last_includes "")
  set(taken "")
  foreach(source IN LISTS ${variable})
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" text)
    _weft_declared_names("${text}" names)
    set(unshared "${names}")
    list(REMOVE_ITEM unshared "" ${taken})
    get_property(options SOURCE "${path}" PROPERTY COMPILE_OPTIONS)
    get_property(definitions SOURCE "${path}" PROPERTY COMPILE_DEFINITIONS)
    if(source MATCHES "_host_only\\.cpp$" OR options OR definitions OR NOT "${unshared}" STREQUAL "${names}"
       OR text MATCHES "\n(#define|#undef|#pragma (GCC|clang|nv_))")
      list(APPEND apart "${source}")
    else()
      list(APPEND taken ${names})
      set(line "#include \"${path}\"  // NOLINT(bugprone-suspicious-include)\n")
      if(text MATCHES "\nusing namespace")
        string(APPEND last_includes "${line}")
      else()
        string(APPEND includes "${line}")
      endif()
    endif()
  endforeach()
  string(APPEND includes "${last_includes}")
  if(includes)
    set(joined "${CMAKE_CURRENT_BINARY_DIR}/unity/${name}.cpp")
    file(CONFIGURE OUTPUT "${joined}" CONTENT "@includes@" @ONLY)
    set(${variable} "${joined}" ${apart} PARENT_SCOPE)
  endif()
endfunction()
