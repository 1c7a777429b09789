cmake_minimum_required(VERSION 3.22)
project(tcosim VERSION 0.2.0 LANGUAGES CXX)

option(TCOSIM_BUILD_PROGRAM "Build the program, and not only the library" ${PROJECT_IS_TOP_LEVEL})
option(TCOSIM_BUILD_TESTS "Build the tests and the developers' tools" OFF)
option(TCOSIM_STRICT "Treat warnings as errors" OFF)
option(TCOSIM_BUILD_PYTHON "Add the target tcosim_module, which pip builds" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The installed library may end up inside a shared one, and shows only its own interface.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A folder compiles without waiting for the archives of those that it uses.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
# Most of a file's compile time goes on headers and their templates, so each folder compiles as one unit.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(TCOSIM_STRICT)
  # Aggregates leave trailing members at their defaults on purpose.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror -Wno-missing-field-initializers)
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # Unoptimised, a search takes twenty times as long.
  add_compile_options(-O2)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # The cost model rounds up to whole tiles everywhere, which is one instruction only from SSE4.1 on.
  add_compile_options(-msse4.1)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # When it optimises, g++ 12 raises false alarms inside std::string and Boost.Graph.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overflow -Wno-stringop-overread -Wno-array-bounds)
endif()

include(tools/cmake/dependencies.cmake)
add_subdirectory(src)

if(TCOSIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tools)
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/package.cmake)
endif()
