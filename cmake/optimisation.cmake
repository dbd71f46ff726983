# A Release build keeps -O2 for what reads every byte or starts every run: sandbox/, lib/base, the codecs and the
# comparer. The targets here get less, as -O1 compiles in three quarters of that time and -Og in two thirds.
function(optimise_at level)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE ${level})
  endforeach()
endfunction()

# These work once for each request or test, mostly in the kernel or a library.
optimise_at(-O1 judged judged_host judged_config judged_languages judged_engine judged_graders judged_bank
                judged_ledger judged_doctor judged_service judged_server judged_gateway judged_mcp judged_http_server
                judged_report)
set_source_files_properties(judged/graders/compare.cpp TARGET_DIRECTORY judged_graders PROPERTIES COMPILE_OPTIONS -O2)

# These work once for each command, package or outgoing call.
optimise_at(-Og judge-gateway judge-mcp judgectl judged_ctl judged_packages judged_yaml judged_http judged_tools)
