# With PARBCP_FUZZ each file here is a libFuzzer program, such as build/fuzz-value. Without it they are
# only compiled, so that they stay in step with the code.
file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source ${targets})
    get_filename_component(name ${source} NAME_WE)
    if(PARBCP_FUZZ)
        add_executable(fuzz-${name} ${source})
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz-${name} OBJECT ${source})
    endif()
    target_link_libraries(fuzz-${name} PRIVATE libparbcp)
endforeach()
