# onnx's extension. onnx's own project builds the library. The module is added here, because
# each release looks for Python in another way and few can do so for a cross build.
# Takes SOURCE, BINDINGS (a folder with pybind11 or nanobind), GUEST, LIBRARIES and COMMANDS.
cmake_minimum_required(VERSION 3.26)
project(extension LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS "-O0 -DNDEBUG -fvisibility=hidden -fvisibility-inlines-hidden")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

# As in onnx's wheels.
set(ONNX_ML ON CACHE BOOL "")
set(ONNX_USE_LITE_PROTO ON CACHE BOOL "")

set(ONNX_INSTALL OFF CACHE BOOL "")
set(ONNX_USE_PROTOBUF_SHARED_LIBS ON CACHE BOOL "")
set(ONNX_CUSTOM_PROTOC_EXECUTABLE "${COMMANDS}/protoc")
set(Protobuf_PROTOC_EXECUTABLE "${COMMANDS}/protoc" CACHE FILEPATH "")
set(Protobuf_INCLUDE_DIR "${GUEST}/usr/include" CACHE PATH "")
set(Protobuf_LIBRARY "${LIBRARIES}/libprotobuf.so" CACHE FILEPATH "")
set(Protobuf_LITE_LIBRARY "${LIBRARIES}/libprotobuf-lite.so" CACHE FILEPATH "")
foreach(name PYTHON Python Python3)
  set(${name}_EXECUTABLE "${COMMANDS}/python3" CACHE FILEPATH "")
endforeach()
# The compiler already searches the guest's headers, after its own.
list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES "${GUEST}/usr/include")
find_package(Protobuf REQUIRED)
add_subdirectory("${SOURCE}" generated)

# Nearly every file includes this header, and parsing it is much of the work.
foreach(library onnx onnx_core onnx_object)
  if(TARGET ${library})
    get_target_property(sources ${library} SOURCES)
    if(sources MATCHES "schema\\.cc")
      target_precompile_headers(${library} PRIVATE "${SOURCE}/onnx/defs/schema.h")
    endif()
  endif()
endforeach()

# Each call of the version converter copies every operator's schema and registers every adapter,
# which is most of a run's emulated time. So those two are optimised. Of the copies of an inline
# function, the linker keeps the first, and this file comes first.
set(schemas "${CMAKE_BINARY_DIR}/schemas.cc")
file(CONFIGURE OUTPUT "${schemas}" CONTENT [[
  #include "onnx/defs/schema.h"
  auto* copy_schemas = &ONNX_NAMESPACE::OpSchemaRegistry::get_all_schemas_with_history;
]])
set_source_files_properties("${schemas}" PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties("${SOURCE}/onnx/version_converter/convert.cc" TARGET_DIRECTORY onnx
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

file(GLOB nanobind "${BINDINGS}/nanobind/src/nb_combined.cpp")
add_library(extension MODULE "${schemas}" "${SOURCE}/onnx/cpp2py_export.cc" ${nanobind})
target_include_directories(extension PRIVATE
  "${BINDINGS}/pybind11/include"
  "${BINDINGS}/nanobind/include"
  "${BINDINGS}/nanobind/ext/robin_map/include")
target_compile_definitions(extension PRIVATE NB_DOMAIN=onnx)
target_link_libraries(extension PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,onnx>")
target_link_options(extension PRIVATE -s)
set_target_properties(extension PROPERTIES SKIP_BUILD_RPATH ON)
