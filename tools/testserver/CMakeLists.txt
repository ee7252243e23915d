pkg_check_modules(SERVER_LIBRARIES REQUIRED IMPORTED_TARGET jansson libxml-2.0 openssl sqlite3)

# Of the product, only this plumbing is shared: the server is an independent witness of its encodings.
set(plumbing buffer.c error.c memory.c small_file.c units.c)
list(TRANSFORM plumbing PREPEND ${PROJECT_SOURCE_DIR}/src/base/)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tds-testserver ${sources} ${plumbing})
target_include_directories(tds-testserver PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tds-testserver PRIVATE PkgConfig::SERVER_LIBRARIES Threads::Threads m)
