# The installed library, static and shared: the objects of `api` and of all the folders that it reaches.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_target_property(folders tcosim_api TCOSIM_REACHED)
list(TRANSFORM folders REPLACE "(.+)" "$<TARGET_OBJECTS:tcosim_\\1>" OUTPUT_VARIABLE objects)
foreach(kind IN ITEMS static shared)
  string(TOUPPER ${kind} type)
  add_library(tcosim_${kind} ${type} ${objects})
  add_library(tcosim::${kind} ALIAS tcosim_${kind})
  set_target_properties(tcosim_${kind} PROPERTIES OUTPUT_NAME tcosim EXPORT_NAME ${kind} LINKER_LANGUAGE CXX)
  target_compile_features(tcosim_${kind} INTERFACE cxx_std_20)
  target_include_directories(tcosim_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(tcosim_${kind} PRIVATE fmt::fmt Iconv::Iconv yaml-cpp::yaml-cpp)
endforeach()
set_target_properties(tcosim_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS)
  add_library(tcosim::tcosim ALIAS tcosim_shared)
else()
  add_library(tcosim::tcosim ALIAS tcosim_static)
endif()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tcosim)
install(TARGETS tcosim_static tcosim_shared EXPORT tcosim-targets)
install(EXPORT tcosim-targets NAMESPACE tcosim:: DESTINATION ${package})
install(FILES tcosim/api/builder.hpp tcosim/api/export.hpp tcosim/api/inputs.hpp tcosim/api/problem.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tcosim/api)
write_basic_package_version_file(tcosim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/tcosim-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/tcosim-config-version.cmake
        DESTINATION ${package})
