# What is installed with the program: its worker, completion, schemas and the manual.
set_target_properties(tcosim tcosim-worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tcosim tcosim-worker)
# All that `cmake --install` needs, without the tests. `tools/quickstart` builds this.
add_custom_target(tcosim_installed)
add_dependencies(tcosim_installed tcosim tcosim-worker tcosim_static tcosim_shared)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
# The manual links to the catalogue, whose files users copy.
foreach(folder IN ITEMS docs models configs kernels tools/examples)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(printed ${CMAKE_CURRENT_BINARY_DIR}/share)
set(commands COMMAND tcosim completion > ${printed}/bash-completion/completions/tcosim)
foreach(kind IN ITEMS chip model study datacenter process memory technology setup software family)
  list(APPEND commands COMMAND tcosim schema ${kind} > ${printed}/tcosim/schemas/${kind}.json)
endforeach()
file(MAKE_DIRECTORY ${printed}/bash-completion/completions ${printed}/tcosim/schemas)
add_custom_command(TARGET tcosim POST_BUILD ${commands})
install(DIRECTORY ${printed}/ TYPE DATA)
