find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/releases/[^/]+/client.cpp$")
add_executable(tcosim-tests ${sources})
target_include_directories(tcosim-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tcosim-tests PRIVATE TCOSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising the tests themselves would take longer than it saves.
target_compile_options(tcosim-tests PRIVATE -O0)
set_source_files_properties(helpers/interpret.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(tcosim-tests PRIVATE tcosim_cli tcosim_api Eigen3::Eigen nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
add_dependencies(tcosim-tests tcosim-worker)
gtest_discover_tests(tcosim-tests DISCOVERY_MODE PRE_TEST)
