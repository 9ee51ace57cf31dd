# What find_package(KokkosKernels) loads from this folder. One file defines the targets of both packages.
include("${CMAKE_CURRENT_LIST_DIR}/KokkosConfig.cmake")
