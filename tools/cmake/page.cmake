# Compiles the report's own script and style, and Vega's bundles, into tcosim_html.
option(TCOSIM_CHARTS "Take Vega-Lite from npm, for the report's charts" ON)
set(embed ${CMAKE_CURRENT_LIST_DIR}/embed.cmake)

set(web ${PROJECT_SOURCE_DIR}/src/tcosim/app/html/web)
file(GLOB own CONFIGURE_DEPENDS RELATIVE ${web} ${web}/*.js ${web}/*.css)
list(TRANSFORM own PREPEND ${web}/ OUTPUT_VARIABLE own_paths)
add_custom_command(
  OUTPUT page_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${web} "-DFILES=${own}" -DOUTPUT=page_files.cpp -DHEADER=tcosim/app/html/files.hpp
          -DFUNCTION=tcosim::app::page_files -P ${embed}
  DEPENDS ${own_paths} ${embed}
  COMMENT "Embedding the report's script"
  VERBATIM)

find_program(TCOSIM_NPM npm)
add_custom_command(
  OUTPUT chart_files.cpp
  COMMAND ${CMAKE_COMMAND} -DWANTED=${TCOSIM_CHARTS} -DNPM=${TCOSIM_NPM} -DSOURCE=${PROJECT_SOURCE_DIR}
          -DROOT=${CMAKE_CURRENT_BINARY_DIR}/charts -DOUTPUT=chart_files.cpp -P ${CMAKE_CURRENT_LIST_DIR}/charts.cmake
  DEPENDS ${PROJECT_SOURCE_DIR}/package-lock.json ${CMAKE_CURRENT_LIST_DIR}/charts.cmake ${embed}
  COMMENT "Embedding Vega-Lite"
  VERBATIM)

target_sources(tcosim_html PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp ${CMAKE_CURRENT_BINARY_DIR}/chart_files.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/chart_files.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
