add_executable(bench-generate generate.c binary.c fields.c shapes.c)
target_link_libraries(bench-generate PRIVATE libparbcp)
