# What `cmake --install` and the Debian package hold. docs/installing.md is the manual.
include(GNUInstallDirs)

add_library(libparbcp-shared SHARED $<TARGET_OBJECTS:libparbcp>)
# Before 1.0, each minor version may change the interface.
set_target_properties(libparbcp-shared PROPERTIES
                      OUTPUT_NAME parbcp LINKER_LANGUAGE C PUBLIC_HEADER ${PROJECT_SOURCE_DIR}/include/parbcp/parbcp.h
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(libparbcp-shared INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(libparbcp-shared PRIVATE libparbcp)

add_executable(fill-template fill_template.c ${PROJECT_SOURCE_DIR}/src/cli/help.c)
target_include_directories(fill-template PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fill-template PRIVATE libparbcp-shared)

add_executable(example example.c)
target_link_libraries(example PRIVATE libparbcp-shared)

set(filled parbcp.1 parbcp.bash parbcp.zsh)
foreach(name ${filled})
    add_custom_command(OUTPUT ${name} DEPENDS fill-template ${name}.in
                       COMMAND fill-template ${CMAKE_CURRENT_SOURCE_DIR}/${name}.in ${name})
endforeach()
add_custom_target(installable ALL DEPENDS ${filled})
add_dependencies(installable parbcp)

# parbcp.pc finds the rest from its own place, so the prefix may be chosen when installing.
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH headers_from_pkgconfig ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(parbcp.pc.in parbcp.pc @ONLY)

set(made ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS parbcp)
install(TARGETS libparbcp-shared PUBLIC_HEADER DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/parbcp)
install(FILES ${made}/parbcp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${made}/parbcp.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/parbcp.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME parbcp)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(FILES example.c TYPE DOC)

# Debian's zsh looks in site-functions only under /usr/local.
install(CODE "
    set(folder site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES \"/usr$\" AND EXISTS /etc/debian_version)
        set(folder vendor-completions)
    endif()
    file(INSTALL \"${made}/parbcp.zsh\" RENAME _parbcp
         DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${folder}\")")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "parbcp maintainers <maintainers@users.noreply.parbcp.example>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "parallel bulk loader for SQL Server")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Loads exported files into SQL Server and Azure SQL, in parallel and exactly once.
This package holds the program, and the C library with its header.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
