# Defines taut::taut, the shared library, and taut::static.
if(TARGET taut::taut)
  return()
endif()

get_filename_component(_taut_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(taut::taut SHARED IMPORTED)
set_target_properties(taut::taut PROPERTIES
  IMPORTED_LOCATION "${_taut_prefix}/lib/libtaut.so.0"
  IMPORTED_SONAME libtaut.so.0
  INTERFACE_INCLUDE_DIRECTORIES "${_taut_prefix}/include")

add_library(taut::static STATIC IMPORTED)
set_target_properties(taut::static PROPERTIES
  IMPORTED_LOCATION "${_taut_prefix}/lib/libtaut.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_taut_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m"
  INTERFACE_LINK_OPTIONS "LINKER:--gc-sections")

unset(_taut_prefix)
