add_executable(tcosim-benchmark benchmark.cpp)
target_link_libraries(tcosim-benchmark PRIVATE tcosim_sweep tcosim_api)
add_dependencies(tcosim-benchmark tcosim-worker)

add_executable(tcosim-sweep-benchmark sweep_benchmark.cpp)
target_link_libraries(tcosim-sweep-benchmark PRIVATE tcosim_cli nlohmann_json::nlohmann_json)

# Only Clang can link it; `tools/fuzz` builds it.
add_executable(tcosim-fuzzer EXCLUDE_FROM_ALL fuzzer.cpp ${PROJECT_SOURCE_DIR}/tests/fuzz/readers.cpp)
target_include_directories(tcosim-fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tcosim-fuzzer PRIVATE tcosim_calibration tcosim_definition ${onnx_classes} protobuf::libprotobuf
                                            -fsanitize=fuzzer)

add_executable(tcosim-keys keys_page.cpp)
target_link_libraries(tcosim-keys PRIVATE tcosim_sweep tcosim_calibration)

# `cmake --build --preset release --target keys-page` rewrites the page.
add_custom_target(keys-page COMMAND tcosim-keys > ${PROJECT_SOURCE_DIR}/docs/keys.md)
add_test(NAME keys_page_is_current
         COMMAND sh -c "\"$1\" | diff \"$2\" -" sh $<TARGET_FILE:tcosim-keys> ${PROJECT_SOURCE_DIR}/docs/keys.md)

foreach(kind IN ITEMS static shared)
  add_test(NAME installed_${kind}_library
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}
                   -DKIND=${kind} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/try_installed.cmake)
endforeach()

if(CMAKE_GENERATOR STREQUAL "Ninja")
  add_test(NAME quickstart_builds_all_that_is_installed
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}
                   -DNINJA=${CMAKE_MAKE_PROGRAM} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/check_quickstart.cmake)
endif()
