# Applies JUDGED_SANITIZE to every target that does not set the property UNSANITIZED.
if(JUDGED_SANITIZE)
  set(sanitized $<NOT:$<BOOL:$<TARGET_PROPERTY:UNSANITIZED>>>)
  add_compile_options("$<${sanitized}:-fsanitize=${JUDGED_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 15)
    add_compile_options(-fno-sanitize=function) # with it, clang 14 cannot compile a coroutine
  endif()
  add_link_options("$<${sanitized}:-fsanitize=${JUDGED_SANITIZE}>")
endif()
