cmake_minimum_required(VERSION 3.22)
project(autotuner LANGUAGES CXX)

find_package(tcosim REQUIRED)
add_executable(autotuner autotuner.cpp)
target_link_libraries(autotuner PRIVATE tcosim::tcosim)
