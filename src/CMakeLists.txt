
include(${PROJECT_SOURCE_DIR}/tools/cmake/folders.cmake)

# The folders of the installed library.
tcosim_folder(support/base LIBRARIES Boost::headers Iconv::Iconv)
tcosim_folder(support/config USES base LIBRARIES yaml-cpp::yaml-cpp)

tcosim_folder(hardware/chip USES config)
tcosim_folder(hardware/silicon USES chip)

tcosim_folder(kernel/expr USES config)
tcosim_folder(kernel/blocked USES expr COLD)
tcosim_folder(kernel/lowered USES chip expr)
tcosim_folder(kernel/passes USES blocked lowered)
tcosim_folder(kernel/triton USES blocked COLD)

tcosim_folder(engine/costs USES lowered)
tcosim_folder(engine/libraries USES blocked lowered)
tcosim_folder(engine/fast USES costs)
tcosim_folder(engine/tuner USES fast libraries passes)
tcosim_folder(engine/power USES tuner)

tcosim_folder(api USES power silicon triton)
target_link_libraries(tcosim_base PUBLIC fmt::fmt)

file(GLOB_RECURSE data CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/models/* ${PROJECT_SOURCE_DIR}/configs/* ${PROJECT_SOURCE_DIR}/kernels/*)
list(TRANSFORM data PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE data_paths)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${data}" -DOUTPUT=embedded.cpp
          -DHEADER=tcosim/support/config/catalogue.hpp -DFUNCTION=tcosim::support::embedded_files
          -P ${PROJECT_SOURCE_DIR}/tools/cmake/embed.cmake
  DEPENDS ${data_paths} ${PROJECT_SOURCE_DIR}/tools/cmake/embed.cmake
  COMMENT "Embedding the catalogue"
  VERBATIM)
target_sources(tcosim_config PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

include(${PROJECT_SOURCE_DIR}/tools/cmake/library.cmake)
if(NOT TCOSIM_BUILD_PROGRAM)
  return()
endif()

# The folders that only the program needs.
tcosim_folder(support/threads LIBRARIES TBB::tbb)
tcosim_folder(support/process COLD)
tcosim_folder(support/csv USES base config LIBRARIES ${libcsv})
target_include_directories(tcosim_csv SYSTEM PRIVATE ${libcsv_headers})

tcosim_folder(engine/detailed USES fast process LIBRARIES ${CMAKE_DL_LIBS} COLD)
tcosim_folder(engine/systemc USES detailed LIBRARIES systemc_library Threads::Threads)

tcosim_folder(workload/graph USES libraries LIBRARIES Boost::headers)
tcosim_folder(workload/layers USES graph)
tcosim_folder(workload/traces USES csv LIBRARIES Boost::headers nlohmann_json::nlohmann_json date::date)
tcosim_folder(workload/huggingface USES layers COLD)
tcosim_folder(workload/onnx USES layers LIBRARIES ${onnx_classes} protobuf::libprotobuf COLD)
tcosim_folder(workload/import USES csv huggingface onnx triton COLD)
tcosim_folder(workload/job USES import traces)

tcosim_folder(system/network USES libraries)
tcosim_folder(system/memory USES graph tuner)
tcosim_folder(system/timeline USES job memory network power)
tcosim_folder(system/inference USES timeline)
tcosim_folder(system/serving USES timeline)
tcosim_folder(system/training USES inference)
tcosim_folder(system/search USES serving training)
tcosim_folder(system/deployment USES detailed search silicon)

tcosim_folder(study/store USES config LIBRARIES SQLite3::SQLite3 Threads::Threads COLD)
tcosim_folder(study/tco USES deployment)
tcosim_folder(study/single USES tco COLD)
tcosim_folder(study/calibration USES deployment threads LIBRARIES Eigen3::Eigen TBB::tbb)
tcosim_folder(study/definition USES store tco COLD)
tcosim_folder(study/uncertainty USES definition threads)
tcosim_folder(study/sweep USES uncertainty LIBRARIES TBB::tbb)
tcosim_folder(study/whatif USES sweep COLD)

tcosim_folder(app/text USES calibration single whatif LIBRARIES nlohmann_json::nlohmann_json COLD)
tcosim_folder(app/html USES text LIBRARIES nlohmann_json::nlohmann_json COLD)
tcosim_folder(app/files USES html COLD)
tcosim_folder(app/cli USES files LIBRARIES CLI11::CLI11 COLD)
foreach(folder IN ITEMS cli detailed html)
  target_compile_definitions(tcosim_${folder} PRIVATE TCOSIM_VERSION="${PROJECT_VERSION}")
endforeach()

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  # oneTBB's templates hand tasks to a library that the sanitizer cannot see into.
  target_compile_options(tcosim_threads PRIVATE -fno-sanitize=thread)
  target_compile_definitions(tcosim_threads PRIVATE TCOSIM_THREAD_SANITIZER)
endif()

include(${PROJECT_SOURCE_DIR}/tools/cmake/page.cmake)

# Stored timings serve only a program that would find the same ones.
file(GLOB_RECURSE model CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/tcosim/*.[ch]pp)
list(FILTER model EXCLUDE REGEX "/tcosim/(api|app/[a-z]+|study/whatif|study/calibration|support/process|engine/systemc)/[^/]*$")
list(JOIN model "\n" lines)
list(JOIN data_paths "\n" data_lines)
file(CONFIGURE OUTPUT model_files.txt CONTENT "${lines}\n${data_lines}\n")
add_custom_command(
  OUTPUT model_version.cpp
  COMMAND ${CMAKE_COMMAND} -DLIST=model_files.txt -DVERSION=${PROJECT_VERSION} -DOUTPUT=model_version.cpp
          -P ${PROJECT_SOURCE_DIR}/tools/cmake/model_version.cmake
  DEPENDS ${model} ${data_paths} ${CMAKE_CURRENT_BINARY_DIR}/model_files.txt
          ${PROJECT_SOURCE_DIR}/tools/cmake/model_version.cmake
  COMMENT "Naming the model's version"
  VERBATIM)
target_sources(tcosim_store PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/model_version.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/model_version.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(tcosim_store SYSTEM PRIVATE ${xxhash_headers})

add_executable(tcosim main.cpp)
target_link_libraries(tcosim PRIVATE tcosim_cli)
add_executable(tcosim-worker worker_main.cpp)
target_link_libraries(tcosim-worker PRIVATE tcosim_systemc)
add_dependencies(tcosim tcosim-worker tcosim_layer_checks)

include(${PROJECT_SOURCE_DIR}/tools/cmake/program.cmake)

if(TCOSIM_BUILD_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  tcosim_folder(app/python USES api files LIBRARIES pybind11::module COLD)
  Python_add_library(tcosim_module MODULE WITH_SOABI $<TARGET_OBJECTS:tcosim_python>)
  set_target_properties(tcosim_module PROPERTIES OUTPUT_NAME _core INSTALL_RPATH_USE_LINK_PATH ON)
  set_target_properties(tcosim_python tcosim_module PROPERTIES EXCLUDE_FROM_ALL ON)
  target_link_libraries(tcosim_module PRIVATE tcosim_api tcosim_files)
  add_dependencies(tcosim_module tcosim-worker)
  install(TARGETS tcosim_module tcosim-worker DESTINATION tcosim COMPONENT python EXCLUDE_FROM_ALL)
endif()
