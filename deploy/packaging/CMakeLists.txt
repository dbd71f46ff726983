# The programs find each other and their files by relative paths, so the layout beneath the prefix is fixed.
set(root ${PROJECT_SOURCE_DIR})

install(TARGETS judged judged-launcher judge-mcp judgectl judge-gateway DESTINATION bin)
install(TARGETS judged-preload DESTINATION lib/judged)
install(PROGRAMS judged-setup judged-confine DESTINATION bin)
install(PROGRAMS ${root}/judgectl/judged_parquet.py DESTINATION bin RENAME judged-parquet)
install(PROGRAMS migrate/migrate.py DESTINATION lib/judged/migrate)
install(DIRECTORY migrate DESTINATION lib/judged
        FILES_MATCHING PATTERN *.py PATTERN migrate.py EXCLUDE PATTERN __pycache__ EXCLUDE)
file(CREATE_LINK ../lib/judged/migrate/migrate.py ${CMAKE_CURRENT_BINARY_DIR}/judged-migrate SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/judged-migrate DESTINATION bin)

install(DIRECTORY ${root}/runtimes DESTINATION share/judged PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${root}/problems/data ${root}/problems/statement DESTINATION share/judged/problems)
install(FILES ${root}/problems/problems.json DESTINATION share/judged/problems)
install(FILES ../systemd/judged.yaml DESTINATION share/judged)

install(FILES ../systemd/judged.socket DESTINATION lib/systemd/system)
install(FILES ../systemd/judged.sysusers DESTINATION lib/sysusers.d RENAME judged.conf)
install(CODE "set(unit_templates [[${root}/deploy/systemd]])")
install(SCRIPT install_service.cmake)

install(FILES ${root}/README.md ${root}/LICENSE DESTINATION share/doc/judged)
install(DIRECTORY ${root}/docs ${root}/config DESTINATION share/doc/judged)
install(DIRECTORY man/ DESTINATION share/man/man1 FILES_MATCHING PATTERN *.1)
install(DIRECTORY man/ DESTINATION share/man/man8 FILES_MATCHING PATTERN *.8)

include(debian/package.cmake)
