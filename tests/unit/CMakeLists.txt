find_package(Catch2 REQUIRED)

if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  add_library(catch_main INTERFACE)
  target_link_libraries(catch_main INTERFACE Catch2::Catch2WithMain)
else()
  add_library(catch_main STATIC main.cpp)
  target_compile_options(catch_main PUBLIC -O0)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
endif()

add_library(test_support INTERFACE)
publish_headers(test_support)

# One test program for each folder here, linked with the library of the same name.
foreach(component protocol report packages sandbox judged mcp ctl gateway)
  file(GLOB sources CONFIGURE_DEPENDS ${component}/*.cpp)
  if(sources)
    add_executable(${component}_tests ${sources})
    target_link_libraries(${component}_tests PRIVATE catch_main test_support judged_${component})
    set_target_properties(${component}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${component} COMMAND ${component}_tests)
  endif()
endforeach()
