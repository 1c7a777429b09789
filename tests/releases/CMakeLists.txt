# Each release's client, against an installed tcosim. tools/cmake/try_installed.cmake builds this.
cmake_minimum_required(VERSION 3.22)
project(releases LANGUAGES CXX)

enable_testing()
file(GLOB clients RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */client.cpp)
foreach(client IN LISTS clients)
  cmake_path(GET client PARENT_PATH release)
  find_package(tcosim ${release} REQUIRED)
  string(MAKE_C_IDENTIFIER ${client} name)
  add_executable(${name} ${client})
  target_link_libraries(${name} PRIVATE tcosim::tcosim)
  add_test(NAME ${client} COMMAND ${name})
endforeach()
