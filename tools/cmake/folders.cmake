# tcosim_folder(<name> ROW <n> [USES <folder>...] [LIBRARIES <target>...])
#
# Makes src/tcosim/<name> the target tcosim_<name>. The build fails if it links a folder that is not in a
# lower row, or includes a header of a folder that it does not reach through USES.
function(tcosim_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ROW" "USES;LIBRARIES")
  set(reached ${name})
  foreach(used IN LISTS arg_USES)
    get_target_property(row tcosim_${used} TCOSIM_ROW)
    if(NOT row LESS arg_ROW)
      message(FATAL_ERROR "${name} (row ${arg_ROW}) may not use ${used} (row ${row})")
    endif()
    get_target_property(further tcosim_${used} TCOSIM_REACHED)
    list(APPEND reached ${further})
  endforeach()
  list(REMOVE_DUPLICATES reached)

  file(GLOB files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/tcosim/${name}/*.[ch]pp)
  set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  add_custom_command(
    OUTPUT ${name}.checked
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DALLOWED=${reached}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked
    DEPENDS ${files} ${check}
    COMMENT "Checking what ${name} includes"
    VERBATIM)

  add_library(tcosim_${name} STATIC ${files} ${name}.checked)
  set_target_properties(tcosim_${name} PROPERTIES TCOSIM_ROW ${arg_ROW} TCOSIM_REACHED "${reached}")
  list(TRANSFORM arg_USES PREPEND tcosim_)
  target_link_libraries(tcosim_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
endfunction()
