#include "data/arena.h"

#include "base/memory.h"

void *arena_adopt(struct arena *arena, void *block)
{
    arena->blocks = memory_room_for_next(arena->blocks, arena->count, sizeof *arena->blocks);
    arena->blocks[arena->count++] = block;
    return block;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    return arena_adopt(arena, memory_zeroed(count, size));
}

char *arena_copy(struct arena *arena, struct slice bytes)
{
    struct buffer copy = {0};

    buffer_append(&copy, bytes.data, bytes.size);
    return arena_take(arena, &copy);
}

char *arena_take(struct arena *arena, struct buffer *buffer)
{
    return arena_adopt(arena, buffer_take_text(buffer));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_take(arena, &text);
}

void arena_release(struct arena *arena, size_t mark)
{
    while (arena->count > mark)
        free(arena->blocks[--arena->count]);
}

void arena_free(struct arena *arena)
{
    arena_release(arena, 0);
    free(arena->blocks);
    arena->blocks = NULL;
}
