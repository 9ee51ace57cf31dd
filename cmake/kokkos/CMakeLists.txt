# For builds that take Kokkos as a source folder, through add_subdirectory or FetchContent.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/KokkosConfig.cmake")
foreach(name VERSION DEVICES OPTIONS TPLS)
  set(Kokkos_${name} "${Kokkos_${name}}" PARENT_SCOPE)
endforeach()
foreach(name IN LISTS Kokkos_DEVICES Kokkos_OPTIONS)
  set(Kokkos_ENABLE_${name} ON PARENT_SCOPE)
endforeach()
