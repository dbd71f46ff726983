# Gives a library's headers to itself and to those that link it, and to nobody else. The source tree is on no
# include path, so an include that the link lines do not allow fails to compile.
#
# Headers are named by their path in the tree, less "lib/": "base/file.hpp", "judged/engine/engine.hpp".
# They are those of the current folder, or of the subfolder that follows the target.
function(publish_headers target)
  string(JOIN / folder ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${folder})
  string(REGEX REPLACE "^lib/" "" name ${name})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  set(link ${root}/${name})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${folder} ${link} SYMBOLIC)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL INTERFACE_LIBRARY)
    target_include_directories(${target} INTERFACE ${root})
  else()
    target_include_directories(${target} PUBLIC ${root})
  endif()
endfunction()
