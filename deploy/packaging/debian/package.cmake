set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The judged project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "judge for untrusted programs, with MCP tools")
set(CPACK_STRIP_FILES ON)
# With DESTDIR the unit names /usr, not the staging folder.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/finish_tree.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs C++ and Python programs in a namespace, cgroup and seccomp sandbox and gives
a verdict for each test. Language models use it through seven MCP tools.")
# Libraries are looked up, because their package names differ between Debian and Ubuntu.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "g++, python3, python3-ruamel.yaml, systemd | systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS lld)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "passt, nodejs, node-typescript, nlohmann-json3-dev, libjsoncpp-dev, \
pypy3, default-jdk-headless, libjavatuples-java, kotlin, golang-go, rustc, mono-mcs, libmono-system-numerics4.0-cil, fp-compiler, python3-pytest")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
