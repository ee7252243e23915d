/* Text to wire bytes: one converter for each column, chosen once from the server's metadata. */
#ifndef PARBCP_VALUE_CONVERT_H
#define PARBCP_VALUE_CONVERT_H

#include "base/bytes.h"
#include "base/error.h"
#include "value/wire.h"

/* How values are spelled, where the user had to say. NULL or 0 means the spellings that need no option. */
struct value_options {
    char decimal_point;
    const char *date_format;
    const char *time_format;
    const char *timestamp_format;
    bool raw_binary; /* binary fields hold bytes, not hex digits */
    bool round;
};

/* 64 bits wide, because GCC spends instructions on keeping the padding that struct encoded would have. */
enum __attribute__((mode(DI))) value_status {
    VALUE_OK,
    VALUE_ROUNDED, /* written, after --round dropped digits */
    VALUE_DAMAGED, /* written, but the text holds U+FFFD or 0x1A */
    VALUE_FIRST_FAULT,
    VALUE_NULL_NOT_ALLOWED = VALUE_FIRST_FAULT,
    VALUE_NOT_A_NUMBER,
    VALUE_NOT_FINITE,
    VALUE_NOT_A_BIT,
    VALUE_OUT_OF_RANGE,
    VALUE_TOO_SMALL,
    VALUE_TOO_PRECISE,
    VALUE_NOT_A_DATE,
    VALUE_NOT_A_TIME,
    VALUE_AMBIGUOUS_DATE,
    VALUE_NO_SUCH_DATE,
    VALUE_NO_SUCH_TIME,
    VALUE_LOSES_TIME,
    VALUE_LOSES_SECONDS,
    VALUE_LOSES_OFFSET,
    VALUE_NOT_A_GUID,
    VALUE_NOT_HEX,
    VALUE_TOO_LONG,
    VALUE_NOT_UTF8,
    VALUE_NOT_IN_CODE_PAGE,
    VALUE_OTHER_PARTITION,
    VALUE_STATUS_COUNT,
};

/* Small enough to come back in two registers. */
struct encoded {
    uint8_t *end; /* after what was written; meaningless after a fault */
    enum value_status status;
};

struct converter;
struct code_page;
struct moment_formats;

/* `text` is UTF-8, or raw bytes for raw_binary, and SLICE_PADDING readable bytes follow it. `out` has room
 * for converter_bound bytes and SLICE_PADDING more. Blanks around a value that is not text are ignored, and
 * such a value that is empty or all blanks is NULL. Raw bytes are taken as they are, like text. */
typedef struct encoded value_encoder(const struct converter *converter, struct slice text, uint8_t *out);

struct converter {
    value_encoder *encode;
    const struct column *column;
    size_t fixed_bound;

    /* The rest is private to src/value/: what the column and the options come to, worked out once. */
    uint64_t null_bytes;
    uint8_t null_size;   /* 0 when NULL is not allowed */
    uint8_t prefix_size; /* of the framing in front of a value */
    uint8_t scale;       /* fraction digits that the type holds */
    uint8_t decimal_point;
    bool round;
    struct wire_layout layout;
    value_encoder *unrestricted; /* what `encode` wraps, for a column with `partitions` */
    union {
        uint64_t most[2]; /* exact numbers: the largest scaled magnitude, when positive and when negative */
        struct moment_formats *formats; /* dates and times */
        struct {                        /* text and binary */
            size_t capacity;            /* in bytes on the wire */
            const struct code_page *code_page;
        };
    };
};

/* No value of `size` bytes of text takes more than fixed_bound + size * VALUE_EXPANSION bytes. */
#define VALUE_EXPANSION 2

static inline size_t converter_bound(const struct converter *converter, size_t size)
{
    return converter->fixed_bound + size * VALUE_EXPANSION;
}

/* Finds, as ERROR_USAGE, a format that cannot be used. */
bool value_options_check(const struct value_options *options, struct error *error);

/* A converter belongs to one thread. `column` and the strings in `options` outlive it. */
bool converter_open(struct converter *converter, const struct column *column,
                    const struct value_options *options, struct error *error);
void converter_close(struct converter *converter);

/* Writes NULL, or fails with VALUE_NULL_NOT_ALLOWED. */
static inline struct encoded converter_encode_null(const struct converter *converter, uint8_t *out)
{
    bytes_store(out, converter->null_bytes, sizeof converter->null_bytes);
    return (struct encoded){out + converter->null_size,
                            converter->null_size ? VALUE_OK : VALUE_NULL_NOT_ALLOWED};
}

/* The kind of fault in a few fixed words, such as "too many fraction digits". */
const char *value_status_cause(enum value_status status);

/* Appends what is wrong with `text` and what to do about it, safe to print, such as:
 * "7.995" has 3 fraction digits (--round rounds them) */
void converter_explain(const struct converter *converter, struct slice text, enum value_status status,
                       struct buffer *out);

#endif
