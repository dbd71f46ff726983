add_library(fuzz_targets STATIC comparison.cpp importers.cpp mcp.cpp relay.cpp socket.cpp targets.cpp)
target_link_libraries(fuzz_targets PRIVATE judged_judged judged_mcp judged_ctl test_support)
publish_headers(fuzz_targets)
if(NOT JUDGED_SANITIZE)
  target_compile_options(fuzz_targets PRIVATE -O0) # a replay is short, and its compile is not
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_executable(fuzz_replay replay.cpp)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets judged_base)

file(GLOB folders CONFIGURE_DEPENDS cases/*)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  add_test(NAME fuzz_${name} COMMAND fuzz_replay ${folder})
  set_tests_properties(fuzz_${name} PROPERTIES ENVIRONMENT JUDGED_FUZZ_TARGET=${name} TIMEOUT 300)
endforeach()

if(JUDGED_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzzer $<TARGET_OBJECTS:fuzz_targets>)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()
