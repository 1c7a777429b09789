# The groups of src/tcosim, from the bottom up. `api` is a folder of its own, and may use `engine` and below.
set(tcosim_groups support hardware kernel engine api workload system study app)

add_custom_target(tcosim_layer_checks ALL)

# Parsing these headers takes a quarter of a folder's build, so they are precompiled once for all. Only GCC lets
# folders with different optimisation and definitions share the result.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(tcosim_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(tcosim_precompiled PRIVATE fmt::fmt)
  target_precompile_headers(
    tcosim_precompiled PRIVATE <algorithm> <array> <chrono> <cmath> <deque> <filesystem> <functional> <map> <memory>
    <mutex> <numeric> <optional> <random> <ranges> <set> <span> <sstream> <string> <unordered_map> <variant> <vector>
    <fmt/format.h> <fmt/ranges.h>)
endif()

# tcosim_folder(<group>/<name> [USES <name>...] [LIBRARIES <target>...] [COLD])
#
# Makes src/tcosim/<group>/<name> the target tcosim_<name>. It may use only folders that were declared before it, and
# none of a higher group. The build fails if it includes a header of a folder that it does not reach through USES.
# A COLD folder is one in which runs spend no time, so it is optimised less and compiles sooner. Only kernels and engines gain from -O3.
function(tcosim_folder path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD" "" "USES;LIBRARIES")
  cmake_path(GET path FILENAME name)
  string(REGEX REPLACE "/.*" "" group ${path})
  list(FIND tcosim_groups ${group} level)
  set(reached ${name})
  foreach(used IN LISTS arg_USES)
    get_target_property(used_level tcosim_${used} TCOSIM_LEVEL)
    if(used_level GREATER level)
      message(FATAL_ERROR "${path} may not use ${used}, which is in a higher group")
    endif()
    get_target_property(further tcosim_${used} TCOSIM_REACHED)
    list(APPEND reached ${further})
  endforeach()
  list(REMOVE_DUPLICATES reached)

  file(GLOB files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/tcosim/${path}/*.[ch]pp)
  set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  add_custom_command(
    OUTPUT ${name}.checked
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DALLOWED=${reached}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked
    DEPENDS ${files} ${check}
    COMMENT "Checking what ${path} includes"
    VERBATIM)

  add_custom_target(tcosim_${name}_check DEPENDS ${name}.checked)
  add_dependencies(tcosim_layer_checks tcosim_${name}_check)

  add_library(tcosim_${name} STATIC ${files})
  set_target_properties(tcosim_${name} PROPERTIES TCOSIM_LEVEL ${level} TCOSIM_REACHED "${reached}")
  target_include_directories(tcosim_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  if(arg_COLD)
    target_compile_options(tcosim_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  elseif(NOT group MATCHES "^(kernel|engine)$")
    target_compile_options(tcosim_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()
  if(TARGET tcosim_precompiled AND "base" IN_LIST reached)
    target_precompile_headers(tcosim_${name} REUSE_FROM tcosim_precompiled)
  endif()
  list(TRANSFORM arg_USES PREPEND tcosim_)
  target_link_libraries(tcosim_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
endfunction()
