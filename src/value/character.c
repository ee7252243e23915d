/* Text is never cut and never approximated: a value fits its column as it is, or it is a fault. */
#include "value/character.h"

#include "value/frame.h"
#include "value/stream.h"
#include "value/utf8.h"

#define MOST_SHORT_VECTORS (SLICE_PADDING / VECTOR_SIZE)

bool character_is_wide(const struct column *column)
{
    static const bool wide[SQL_TYPE_COUNT] = {
        [SQL_NCHAR] = true, [SQL_NVARCHAR] = true, [SQL_NTEXT] = true, [SQL_XML] = true, [SQL_VARIANT] = true,
    };

    return wide[column->type];
}

/* The server would refuse UTF-16 text that says it is UTF-8, and it never stores a declaration. */
struct slice character_skip_preamble(const struct column *column, struct slice text)
{
    struct slice byte_order_mark = slice_of("\xEF\xBB\xBF");
    struct slice opening = slice_of("<?xml");
    struct slice closing = slice_of("?>");

    if (column->type != SQL_XML)
        return text;

    struct slice head = {text.data,
                         text.size < VALUE_STREAM_FIRST_PART ? text.size : VALUE_STREAM_FIRST_PART};
    size_t skipped = slice_starts_with(head, byte_order_mark) ? byte_order_mark.size : 0;

    head = value_skip_blanks(slice_after(head, skipped));
    if (slice_starts_with(head, opening) && head.size > opening.size && head.data[opening.size] <= ' ') {
        const uint8_t *end = memmem(head.data, head.size, closing.data, closing.size);

        if (end)
            skipped = (size_t)(end - text.data) + closing.size;
    }
    return slice_after(text, skipped);
}

struct encoded character_transcode(const struct converter *converter, struct slice text, uint8_t *out)
{
    if (converter->code_page)
        return utf8_to_code_page(converter->code_page, text, out);
    return character_is_wide(converter->column) ? utf8_to_utf16(text, out) : utf8_copy(text, out);
}

static struct encoded encode_whole(const struct converter *converter, struct slice text, uint8_t *out)
{
    if (text.size > converter->capacity * UTF8_MOST_BYTES_PER_UNIT)
        return value_fault(VALUE_TOO_LONG);
    return frame_finish(converter, character_transcode(converter, text, out + converter->prefix_size), out);
}

GENERAL_PATH struct encoded encode_any(const struct converter *converter, struct slice text, uint8_t *out)
{
    enum sql_type type = converter->column->type;
    struct encoded whole = encode_whole(converter, text, out);

    if (whole.status != VALUE_TOO_LONG || (type != SQL_CHAR && type != SQL_NCHAR))
        return whole;
    /* The server pads these types with blanks, so any number of them is the same value. */
    while (text.size > 0 && text.data[text.size - 1] == ' ')
        text.size--;
    return encode_whole(converter, text, out);
}

static struct encoded encode_xml(const struct converter *converter, struct slice text, uint8_t *out)
{
    return encode_whole(converter, character_skip_preamble(converter->column, text), out);
}

/* Blanks are not a JSON document. */
static struct encoded encode_json(const struct converter *converter, struct slice text, uint8_t *out)
{
    if (value_skip_blanks(text).size == 0)
        return converter_encode_null(converter, out);
    return encode_whole(converter, text, out);
}

/* Lengths come at random, so ASCII is copied in a fixed number of vectors, however short it is. Returns false
 * if the text is longer than that or is not plain ASCII. */
FAST_PATH bool copy_short(struct slice text, size_t unit_size, size_t vectors, uint8_t *out)
{
    uint64_t others = UINT64_C(1) << (vectors < MOST_SHORT_VECTORS ? vectors * VECTOR_SIZE : 63);

#pragma GCC unroll 4
    for (size_t at = 0; at < vectors * VECTOR_SIZE; at += VECTOR_SIZE)
        others |= (uint64_t)utf8_copy_ascii(text.data + at, unit_size, out + at * unit_size) << at;
    return vector_first(others) >= text.size;
}

FAST_PATH struct encoded encode_short(const struct converter *converter, size_t unit_size, size_t vectors,
                                      struct slice text, uint8_t *out)
{
    size_t size = text.size * unit_size;

    if (UNLIKELY(size > converter->capacity || !copy_short(text, unit_size, vectors, out + sizeof(uint16_t))))
        return encode_any(converter, text, out);
    return (struct encoded){bytes_store(out, size, sizeof(uint16_t)) + size, VALUE_OK};
}

/* The (max) types and their kin mostly hold short text too. */
FAST_PATH struct encoded encode_large(const struct converter *converter, size_t unit_size, struct slice text,
                                      uint8_t *out)
{
    uint8_t *value = out + converter->prefix_size;

    if (!copy_short(text, unit_size, MOST_SHORT_VECTORS, value))
        return encode_whole(converter, text, out);
    return frame_finish(converter, (struct encoded){value + text.size * unit_size, VALUE_OK}, out);
}

static struct encoded encode_narrow_large(const struct converter *converter, struct slice text, uint8_t *out)
{
    return encode_large(converter, 1, text, out);
}

static struct encoded encode_wide_large(const struct converter *converter, struct slice text, uint8_t *out)
{
    return encode_large(converter, UTF16_UNIT_SIZE, text, out);
}

#define SHORT_ENCODER(name, unit_size, vectors)                                                    \
    static struct encoded name(const struct converter *converter, struct slice text, uint8_t *out) \
    {                                                                                              \
        return encode_short(converter, unit_size, vectors, text, out);                             \
    }

SHORT_ENCODER(encode_narrow_16, 1, 1)
SHORT_ENCODER(encode_narrow_32, 1, 2)
SHORT_ENCODER(encode_narrow_48, 1, 3)
SHORT_ENCODER(encode_narrow_64, 1, 4)
SHORT_ENCODER(encode_wide_16, 2, 1)
SHORT_ENCODER(encode_wide_32, 2, 2)
SHORT_ENCODER(encode_wide_48, 2, 3)
SHORT_ENCODER(encode_wide_64, 2, 4)

static value_encoder *choose_encoder(const struct converter *converter)
{
    static value_encoder *const short_encoders[2][MOST_SHORT_VECTORS] = {
        {encode_narrow_16, encode_narrow_32, encode_narrow_48, encode_narrow_64},
        {encode_wide_16, encode_wide_32, encode_wide_48, encode_wide_64},
    };
    bool wide = character_is_wide(converter->column);
    size_t last_vector = ((converter->capacity >> wide) - 1) / VECTOR_SIZE;

    if (converter->column->type == SQL_XML)
        return encode_xml;
    if (converter->column->type == SQL_JSON)
        return encode_json;
    if (converter->layout.framing != WIRE_SHORT_SIZED)
        return wide ? encode_wide_large : encode_narrow_large;
    return short_encoders[wide][last_vector < MOST_SHORT_VECTORS ? last_vector : MOST_SHORT_VECTORS - 1];
}

bool character_prepare(struct converter *converter, struct error *error)
{
    const struct column *column = converter->column;

    frame_prepare(converter);
    converter->encode = choose_encoder(converter);
    if (character_is_wide(column)) {
        converter->fixed_bound += SLICE_PADDING; /* the padding's worth of text is widened too */
        return true;
    }
    if (column->type == SQL_JSON || column->code_page == CODE_PAGE_UTF8)
        return true;
    converter->code_page = code_page_find(column->code_page);
    return converter->code_page ||
           error_set(error, ERROR_FAILED,
                     "this system's iconv lacks code page %u (install its gconv modules)", column->code_page);
}
