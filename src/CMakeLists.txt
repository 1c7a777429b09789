include(${PROJECT_SOURCE_DIR}/tools/cmake/folders.cmake)

# Rows count from the bottom. A folder may link and include only folders of lower rows.
tcosim_folder(base ROW 0 LIBRARIES Boost::headers Iconv::Iconv yaml-cpp::yaml-cpp)
tcosim_folder(arch ROW 1 USES base)
tcosim_folder(ir ROW 2 USES base)
tcosim_folder(program ROW 2 USES arch)
tcosim_folder(lower ROW 3 USES ir program)
tcosim_folder(sim ROW 3 USES program)
tcosim_folder(workload ROW 3 USES arch LIBRARIES Boost::headers)
tcosim_folder(silicon ROW 3 USES arch)
tcosim_folder(software ROW 3 USES ir program)
tcosim_folder(triton ROW 3 USES ir)
tcosim_folder(mapper ROW 4 USES lower sim software workload)
tcosim_folder(power ROW 4 USES sim)
tcosim_folder(api ROW 7 USES mapper power silicon triton)
target_include_directories(tcosim_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tcosim_base PUBLIC fmt::fmt)

file(GLOB_RECURSE data CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/models/* ${PROJECT_SOURCE_DIR}/configs/* ${PROJECT_SOURCE_DIR}/kernels/*)
list(TRANSFORM data PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE data_paths)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${data}" -DOUTPUT=embedded.cpp
          -DHEADER=tcosim/base/catalogue.hpp -DFUNCTION=embedded_files
          -P ${PROJECT_SOURCE_DIR}/tools/cmake/embed.cmake
  DEPENDS ${data_paths} ${PROJECT_SOURCE_DIR}/tools/cmake/embed.cmake
  COMMENT "Embedding the catalogue"
  VERBATIM)
target_sources(tcosim_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)

include(${PROJECT_SOURCE_DIR}/tools/cmake/library.cmake)
if(NOT TCOSIM_BUILD_PROGRAM)
  return()
endif()

tcosim_folder(parallel ROW 0 LIBRARIES TBB::tbb)
tcosim_folder(subprocess ROW 0)
tcosim_folder(store ROW 1 USES base LIBRARIES SQLite3::SQLite3 Threads::Threads)
tcosim_folder(detailed ROW 4 USES sim subprocess LIBRARIES ${CMAKE_DL_LIBS})
tcosim_folder(onnx ROW 4 USES workload LIBRARIES ${onnx_classes} protobuf::libprotobuf)
tcosim_folder(cost ROW 4 USES silicon)
tcosim_folder(importers ROW 5 USES ir onnx triton LIBRARIES nlohmann_json::nlohmann_json date::date ${libcsv})
target_include_directories(tcosim_importers SYSTEM PRIVATE ${libcsv_headers})
tcosim_folder(worker ROW 5 USES detailed LIBRARIES tcosim_systemc Threads::Threads)
tcosim_folder(system ROW 6 USES detailed importers mapper power silicon)
tcosim_folder(study ROW 7 USES system cost parallel store LIBRARIES TBB::tbb)
tcosim_folder(validate ROW 7 USES system parallel LIBRARIES Eigen3::Eigen TBB::tbb)
tcosim_folder(explain ROW 8 USES study)
tcosim_folder(report ROW 9 USES explain validate LIBRARIES nlohmann_json::nlohmann_json)
tcosim_folder(page ROW 10 USES report LIBRARIES nlohmann_json::nlohmann_json)
tcosim_folder(cli ROW 11 USES page LIBRARIES CLI11::CLI11)
foreach(folder IN ITEMS cli detailed page)
  target_compile_definitions(tcosim_${folder} PRIVATE TCOSIM_VERSION="${PROJECT_VERSION}")
endforeach()

foreach(folder IN ITEMS parallel subprocess)
  target_include_directories(tcosim_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  # oneTBB's templates hand tasks to a library that the sanitizer cannot see into.
  target_compile_options(tcosim_parallel PRIVATE -fno-sanitize=thread)
  target_compile_definitions(tcosim_parallel PRIVATE TCOSIM_THREAD_SANITIZER)
endif()

include(${PROJECT_SOURCE_DIR}/tools/cmake/page.cmake)

# Stored timings serve only a program that would find the same ones.
file(GLOB_RECURSE model CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/tcosim/*.[ch]pp)
list(FILTER model EXCLUDE REGEX "/tcosim/(api|cli|explain|page|python|report|subprocess|validate|worker)/[^/]*$")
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
target_include_directories(tcosim_store SYSTEM PRIVATE ${xxhash_headers})

add_executable(tcosim main.cpp)
target_link_libraries(tcosim PRIVATE tcosim_cli)
add_executable(tcosim-worker worker_main.cpp)
target_link_libraries(tcosim-worker PRIVATE tcosim_worker)
add_dependencies(tcosim tcosim-worker)

include(${PROJECT_SOURCE_DIR}/tools/cmake/program.cmake)

if(TCOSIM_BUILD_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  tcosim_folder(python ROW 12 USES api cli LIBRARIES pybind11::module)
  # The binding does no heavy work, and compiles faster so.
  target_compile_options(tcosim_python PRIVATE -O1)
  Python_add_library(tcosim_module MODULE WITH_SOABI $<TARGET_OBJECTS:tcosim_python>)
  set_target_properties(tcosim_module PROPERTIES OUTPUT_NAME _core INSTALL_RPATH_USE_LINK_PATH ON)
  set_target_properties(tcosim_python tcosim_module PROPERTIES EXCLUDE_FROM_ALL ON)
  target_link_libraries(tcosim_module PRIVATE tcosim_api tcosim_cli)
  add_dependencies(tcosim_module tcosim-worker)
  install(TARGETS tcosim_module tcosim-worker DESTINATION tcosim COMPONENT python EXCLUDE_FROM_ALL)
endif()
