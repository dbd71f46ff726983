get_target_property(sources judged-launcher SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/sandbox/)
get_target_property(libraries judged-launcher LINK_LIBRARIES)
add_executable(unguarded-launcher unguarded.cpp ${sources})
target_link_libraries(unguarded-launcher PRIVATE ${libraries}
                      -Wl,--wrap=mount,--wrap=move_mount,--wrap=setrlimit,--wrap=openat,--wrap=syscall)
set_target_properties(unguarded-launcher PROPERTIES UNSANITIZED ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
