#include "compressing.h"

#include <criterion/criterion.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

void compressing_gzip(struct buffer *out, struct slice content)
{
    size_t room = content.size * 2 + KIB;
    struct isal_zstream stream;

    isal_deflate_stateless_init(&stream);
    stream.gzip_flag = IGZIP_GZIP;
    stream.next_in = (uint8_t *)content.data;
    stream.avail_in = (uint32_t)content.size;
    stream.next_out = buffer_reserve(out, room);
    stream.avail_out = (uint32_t)room;
    cr_assert_eq(isal_deflate_stateless(&stream), COMP_OK);
    out->size += stream.total_out;
}

static void append_frame(struct buffer *out, struct slice content, bool with_size)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(content.size);

    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, with_size);

    size_t size = ZSTD_compress2(context, buffer_reserve(out, room), room, content.data, content.size);

    cr_assert_not(ZSTD_isError(size));
    out->size += size;
    ZSTD_freeCCtx(context);
}

void compressing_zstd(struct buffer *out, struct slice content)
{
    append_frame(out, content, true);
}

void compressing_zstd_stream(struct buffer *out, struct slice content)
{
    append_frame(out, content, false);
}

struct buffer compressing_in_parts(compressor *compress, struct slice content, size_t part_size)
{
    struct buffer out = {0};

    do {
        size_t size = content.size < part_size ? content.size : part_size;

        compress(&out, (struct slice){content.data, size});
        content = slice_after(content, size);
    } while (content.size > 0);
    return out;
}
