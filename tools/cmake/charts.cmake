# Installs the locked Vega and Vega-Lite in ROOT with NPM, and embeds them in OUTPUT. If that cannot be done, it
# embeds nothing, and reports have only tables.
cmake_minimum_required(VERSION 3.22)
file(REMOVE_RECURSE ${ROOT})
set(status "npm was not found")
if(WANTED AND NPM)
  file(COPY ${SOURCE}/package.json ${SOURCE}/package-lock.json DESTINATION ${ROOT})
  execute_process(COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
                  WORKING_DIRECTORY ${ROOT} TIMEOUT 300 OUTPUT_QUIET RESULT_VARIABLE status)
endif()
if(NOT status EQUAL 0)
  file(REMOVE_RECURSE ${ROOT})
  if(WANTED)
    get_filename_component(output ${OUTPUT} ABSOLUTE)
    message(WARNING "Reports will have tables but no charts, since `npm ci` failed (${status}). To try again, "
                    "install npm, delete ${output} and run CMake again.")
  endif()
endif()

set(ROOT ${ROOT}/node_modules)
set(bundled vega* d3-* delaunator internmap robust-predicates topojson-client)
list(TRANSFORM bundled REPLACE "(.+)" "${ROOT}/\\1/LICENSE")
file(GLOB FILES RELATIVE ${ROOT} ${bundled})
list(APPEND FILES vega/build/vega.min.js vega-lite/build/vega-lite.min.js)
set(HEADER tcosim/app/html/files.hpp)
set(FUNCTION tcosim::app::chart_files)
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
