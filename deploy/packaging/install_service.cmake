# Runs during the installation, since `cmake --install --prefix` and CPack choose the prefix only then.
get_filename_component(destination "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
string(REGEX REPLACE "/$" "" destination "${destination}")
string(REPLACE "%" "%%" prefix "${destination}")

macro(install_unit template place)
  message(STATUS "Installing: $ENV{DESTDIR}${destination}/${place}")
  configure_file("${unit_templates}/${template}" "$ENV{DESTDIR}${destination}/${place}" @ONLY NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${destination}/${place}")
endmacro()

foreach(unit judged.service judge-gateway.service judge-node.service)
  install_unit(${unit}.in lib/systemd/system/${unit})
endforeach()
# Under share/, systemd finds it in /usr, /usr/local and ~/.local alike.
install_unit(judged-user.service.in share/systemd/user/judged.service)
