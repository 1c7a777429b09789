# Installs BUILD, and builds and runs the example and each release's client against the library of that KIND alone.
cmake_minimum_required(VERSION 3.22)
set(work ${BUILD}/installed-${KIND})
file(REMOVE_RECURSE ${work})
string(COMPARE EQUAL ${KIND} shared is_shared)
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

# The program lists the kinds of schema when it refuses one.
execute_process(COMMAND ${work}/prefix/bin/tcosim schema none ERROR_VARIABLE refusal)
string(REGEX MATCH "choose from ([a-z, ]+)" choices "${refusal}")
string(REPLACE ", " ";" kinds "${CMAKE_MATCH_1}")
list(TRANSFORM kinds APPEND .json)
list(SORT kinds)
file(GLOB schemas RELATIVE ${work}/prefix/share/tcosim/schemas ${work}/prefix/share/tcosim/schemas/*)
if(NOT kinds OR NOT schemas STREQUAL kinds)
  message(FATAL_ERROR "the installed schemas are ${schemas}, but the program says: ${refusal}")
endif()

function(build_project source folder)
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${SOURCE}/${source} -B ${work}/${folder} -G Ninja
                          -DCMAKE_PREFIX_PATH=${work}/prefix -DBUILD_SHARED_LIBS=${is_shared}
                          -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_CXX_FLAGS=${FLAGS}"
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_COMMAND} --build ${work}/${folder} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

build_project(tests/releases releases)
execute_process(COMMAND ${CMAKE_CTEST_COMMAND} --test-dir ${work}/releases --output-on-failure --no-tests=error
                COMMAND_ERROR_IS_FATAL ANY)

build_project(tools/examples/autotuner build)
execute_process(COMMAND ${work}/build/autotuner OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "^([^\n]*tile_m=[^\n]* us, [a-z]+\n)+$")
  message(FATAL_ERROR "the example printed: ${output}")
endif()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${work}/build/autotuner RESOLVED_DEPENDENCIES_VAR libraries)
string(FIND "${libraries}" libtcosim.so position)
if(libraries MATCHES "protobuf|onnx|systemc|sqlite|tbb" OR (is_shared AND position EQUAL -1)
   OR (NOT is_shared AND NOT position EQUAL -1))
  message(FATAL_ERROR "the ${KIND} example needs ${libraries}")
endif()

file(GLOB headers ${work}/prefix/include/tcosim/api/*)
foreach(header IN LISTS headers)
  file(STRINGS ${header} includes REGEX "^#include")
  list(FILTER includes EXCLUDE REGEX "<[a-z_]+>|\"tcosim/api/")
  if(includes)
    message(FATAL_ERROR "${header} reaches beyond the standard library: ${includes}")
  endif()
endforeach()
