pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)

add_library(judged_sandbox_headers INTERFACE)
publish_headers(judged_sandbox_headers)
target_include_directories(judged_sandbox_headers INTERFACE
                           $<TARGET_PROPERTY:judged_base,INTERFACE_INCLUDE_DIRECTORIES>)

# What the daemon links.
add_library(judged_sandbox STATIC filter.cpp memory_file.cpp piped_run.cpp pool.cpp root.cpp root_plan.cpp
                                  wire.cpp)
target_link_libraries(judged_sandbox PUBLIC judged_sandbox_headers judged_base Threads::Threads
                                     PRIVATE PkgConfig::seccomp)

set(keeper_sources keeper/answers.cpp keeper/counter.cpp keeper/files.cpp keeper/held_call.cpp keeper/init.cpp
                   keeper/keeper.cpp keeper/landlock/confinement.cpp keeper/landlock/scratch.cpp
                   keeper/landlock/view.cpp keeper/namespaces.cpp keeper/processes.cpp keeper/procfs.cpp
                   keeper/program.cpp keeper/run_cgroup.cpp keeper/run_sampler.cpp keeper/warm_pages.cpp wire.cpp)

# Static, because every sandbox is a fork of it and the cost of a fork grows with the mappings.
add_executable(judged-launcher launcher/cgroup_tree.cpp launcher/claim.cpp launcher/keeper_start.cpp
                               launcher/landlock_site.cpp launcher/main.cpp launcher/namespace_site.cpp
                               launcher/root.cpp launcher/tap.cpp ${keeper_sources})
target_link_libraries(judged-launcher PRIVATE judged_sandbox_headers -static)
if(JUDGED_SANITIZE)
  # It cannot link the sanitized library.
  target_sources(judged-launcher PRIVATE ../lib/base/cgroup.cpp ../lib/base/file.cpp ../lib/base/text.cpp)
else()
  target_link_libraries(judged-launcher PRIVATE judged_base)
endif()

# Loaded into interpreters, so it needs no library but libc, and binds its symbols before the first fork.
add_library(judged-preload MODULE keeper/preload.cpp ${keeper_sources})
target_compile_options(judged-preload PRIVATE -fno-exceptions -fvisibility=hidden -U_GLIBCXX_ASSERTIONS)
target_link_libraries(judged-preload PRIVATE judged_sandbox_headers
                      -Wl,--as-needed,-z,now,-z,defs -static-libstdc++ -static-libgcc)
set_target_properties(judged-preload PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/judged)
add_dependencies(judged-launcher judged-preload)

# A sanitizer's runtime would be forked into every sandbox, where the filter and the limits forbid it.
set_target_properties(judged-launcher judged-preload PROPERTIES UNSANITIZED ON)
