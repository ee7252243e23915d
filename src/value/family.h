/* What the type families share.
 *
 * A family's encoder is a fast path for the usual spellings. It accepts only what it is sure of, and hands
 * everything else, faults included, to the family's one general path. */
#ifndef PARBCP_VALUE_FAMILY_H
#define PARBCP_VALUE_FAMILY_H

#include "value/convert.h"

/* For the parts of a fast path, whose constant arguments must fold away. */
#define FAST_PATH static inline __attribute__((always_inline))

/* Keeps a general path's registers and stack frame out of the fast path that falls to it. */
#define GENERAL_PATH static __attribute__((noinline))

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

static inline struct encoded value_fault(enum value_status status)
{
    return (struct encoded){NULL, status};
}

static inline bool value_is_fault(enum value_status status)
{
    return status >= VALUE_FIRST_FAULT;
}

static inline bool value_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static inline struct slice value_skip_blanks(struct slice text)
{
    while (text.size > 0 && value_is_blank(text.data[0]))
        text = slice_after(text, 1);
    return text;
}

static inline struct slice value_trim(struct slice text)
{
    while (text.size > 0 && value_is_blank(text.data[text.size - 1]))
        text.size--;
    return value_skip_blanks(text);
}

/* Takes `byte` off the front of `text`, if it is there. */
static inline bool value_take_byte(struct slice *text, uint8_t byte)
{
    if (text->size == 0 || text->data[0] != byte)
        return false;
    *text = slice_after(*text, 1);
    return true;
}

/* Takes `word`, which is in lower case, off the front of `text`, where it may be in any case. */
static inline bool value_take_word(struct slice *text, const char *word)
{
    size_t size = 0;

    for (; word[size]; size++) {
        if (size == text->size || (text->data[size] | ('a' - 'A')) != word[size])
            return false;
    }
    *text = slice_after(*text, size);
    return true;
}

static inline bool value_is_word(struct slice text, const char *word)
{
    return value_take_word(&text, word) && text.size == 0;
}

/* Writes the size byte, if the layout has one, and returns where the value goes. */
static inline uint8_t *value_begin(const struct converter *converter, uint8_t *out)
{
    size_t prefix_size = converter->prefix_size;

    out[0] = (uint8_t)converter->layout.size;
    return out + prefix_size;
}

/* Writes a value of at most 8 bytes. */
static inline struct encoded value_write_word(const struct converter *converter, uint64_t word, uint8_t *out)
{
    size_t size = converter->layout.size;

    out = value_begin(converter, out);
    bytes_store(out, word, sizeof word);
    return (struct encoded){out + size, VALUE_OK};
}

#endif
