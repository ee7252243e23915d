pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  hwloc jansson libcurl libisal liburing libxml-2.0 libxxhash libzstd openssl)
find_library(SYBDB_LIBRARY sybdb REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS *.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(libparbcp STATIC ${library_sources})
# The shared library, in packaging/, is linked from these same objects.
set_target_properties(libparbcp PROPERTIES OUTPUT_NAME parbcp POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(libparbcp PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(libparbcp PRIVATE PARBCP_VERSION="${PROJECT_VERSION}")
target_link_libraries(libparbcp PUBLIC PkgConfig::LIBRARIES ${SYBDB_LIBRARY} ${UNISTRING_LIBRARY}
                                       Threads::Threads m)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES xxhash)
check_symbol_exists(XXH3_128bits_update_dispatch xxh_x86dispatch.h PARBCP_XXHASH_DISPATCH)
target_compile_definitions(libparbcp PRIVATE $<$<BOOL:${PARBCP_XXHASH_DISPATCH}>:PARBCP_XXHASH_DISPATCH>)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
if(cli_sources)
    add_executable(parbcp ${cli_sources})
    target_link_libraries(parbcp PRIVATE libparbcp)
endif()
