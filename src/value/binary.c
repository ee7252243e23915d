#include "value/binary.h"

#include "value/frame.h"
#include "value/vector.h"

#define GUID_TEXT_SIZE (sizeof "00112233-4455-6677-8899-aabbccddeeff" - 1)

/* Turns a vector of hex digits into eight bytes. Returns a bit for each character that is not one. */
FAST_PATH unsigned decode_hex(vector text, uint8_t *out)
{
    vector letters = vector_between(text | ('a' - 'A'), 'a', 'f');
    vector_pairs nibbles = (vector_pairs)((text & 0x0F) + (letters & 9));

    vector_store_low_bytes(out, nibbles << 4 | nibbles >> 8);
    return vector_bits(~(letters | vector_between(text, '0', '9')));
}

static struct encoded encode_hex(const struct converter *converter, struct slice text, uint8_t *out)
{
    uint8_t *value = out + converter->prefix_size;

    text = value_trim(text);
    if (text.size == 0)
        return converter_encode_null(converter, out);
    if (text.size >= 2 && text.data[0] == '0' && (text.data[1] == 'x' || text.data[1] == 'X'))
        text = slice_after(text, 2);
    if (text.size % 2 != 0)
        return value_fault(VALUE_NOT_HEX);
    if (text.size / 2 > converter->capacity)
        return value_fault(VALUE_TOO_LONG);
    for (size_t at = 0; at < text.size; at += VECTOR_SIZE) {
        unsigned others = decode_hex(vector_load(text.data + at), value + at / 2);

        if (others != 0 && at + vector_first(others) < text.size)
            return value_fault(VALUE_NOT_HEX);
    }
    return frame_finish(converter, (struct encoded){value + text.size / 2, VALUE_OK}, out);
}

struct encoded binary_write(const struct converter *converter, struct slice bytes, uint8_t *out)
{
    if (bytes.size > converter->capacity)
        return value_fault(VALUE_TOO_LONG);

    uint8_t *end = mempcpy(out + converter->prefix_size, bytes.data, bytes.size);

    return frame_finish(converter, (struct encoded){end, VALUE_OK}, out);
}

void binary_prepare(struct converter *converter, bool raw)
{
    frame_prepare(converter);
    converter->encode = raw ? binary_write : encode_hex;
}

/* Two groups of four characters as one word. */
FAST_PATH uint64_t join_groups(const uint8_t *first, const uint8_t *second)
{
    return bytes_load(first, 4) | bytes_load(second, 4) << 32;
}

static struct encoded encode_guid(const struct converter *converter, struct slice text, uint8_t *out)
{
    text = value_trim(text);
    if (text.size == 0)
        return converter_encode_null(converter, out);
    if (text.size == GUID_TEXT_SIZE + 2 && text.data[0] == '{' && text.data[text.size - 1] == '}')
        text = (struct slice){text.data + 1, GUID_TEXT_SIZE};

    const uint8_t *at = text.data;

    if (text.size != GUID_TEXT_SIZE || at[8] != '-' || at[13] != '-' || at[18] != '-' || at[23] != '-')
        return value_fault(VALUE_NOT_A_GUID);

    vector_words front = {bytes_load(at, 8), join_groups(at + 9, at + 14)};
    vector_words back = {join_groups(at + 19, at + 24), bytes_load(at + 28, 8)};

    out = value_begin(converter, out);
    if (decode_hex((vector)front, out) | decode_hex((vector)back, out + 8))
        return value_fault(VALUE_NOT_A_GUID);
    /* The first three groups are little-endian numbers. */
    bytes_store(out, __builtin_bswap32((uint32_t)bytes_load(out, 4)), 4);
    bytes_store(out + 4, __builtin_bswap16((uint16_t)bytes_load(out + 4, 2)), 2);
    bytes_store(out + 6, __builtin_bswap16((uint16_t)bytes_load(out + 6, 2)), 2);
    return (struct encoded){out + WIRE_GUID_SIZE, VALUE_OK};
}

void binary_prepare_guid(struct converter *converter)
{
    converter->encode = encode_guid;
}
