add_executable(bench-generate generate.c fields.c shapes.c)
target_link_libraries(bench-generate PRIVATE libparbcp)
