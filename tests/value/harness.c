#include "value/harness.h"

#include <stdio.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"

#define UNIX_DAY_OF_YEAR_1 (-719162)
#define UNIX_DAY_OF_1900 (-25567)
#define VARIANT_HEADER "\xE7\x07\x09\x04\xD0\x00\x34\x40\x1F"

static void parse_type(struct column *column, const char *type)
{
    char name[32] = "";
    size_t length = strcspn(type, "( ");
    char *rest = (char *)type + length;
    long first = COLUMN_UNLIMITED;
    long second = 0;

    memcpy(name, type, length);
    *column = (struct column){.nullable = !strstr(type, "not null"), .code_page = 1252};
    cr_assert(sql_type_named(name, &column->type), "%s", type);
    if (*rest == '(' && rest[1] != 'm')
        first = strtol(rest + 1, &rest, 10);
    if (*rest == ',')
        second = strtol(rest + 1, &rest, 10);
    if ((rest = strpbrk(rest, "0123456789")))
        column->code_page = (unsigned)strtol(rest, NULL, 10);
    if (column_is_text(column) || column_is_binary(column)) {
        column->max_bytes = (int)(first > 0 && name[0] == 'n' ? 2 * first : first);
    } else if (column->type == SQL_DECIMAL || column->type == SQL_NUMERIC) {
        column->precision = (unsigned)first;
        column->scale = (unsigned)second;
    } else if (first > 0) {
        column->scale = (unsigned)first;
    }
}

void subject_open(struct subject *subject, const char *type, struct value_options options)
{
    struct error error;

    *subject = (struct subject){0};
    snprintf(subject->type, sizeof subject->type, "%s", type);
    parse_type(&subject->column, type);
    cr_assert(converter_open(&subject->converter, &subject->column, &options, &error), "%s", error.message);
}

void subject_close(struct subject *subject)
{
    converter_close(&subject->converter);
    buffer_free(&subject->shown);
    buffer_free(&subject->bytes);
}

static int64_t load_signed(const uint8_t *from, size_t size)
{
    int64_t value = from[size - 1] > INT8_MAX ? -1 : 0;

    memcpy(&value, from, size);
    return value;
}

static void show_scaled(struct buffer *out, bool negative, unsigned __int128 magnitude, unsigned scale)
{
    char digits[48];
    unsigned count = 0;

    for (; magnitude > 0 || count <= scale; magnitude /= 10)
        digits[count++] = (char)('0' + magnitude % 10);
    buffer_append_text(out, negative ? "-" : "");
    for (; count > 0; count--)
        buffer_printf(out, "%s%c", count == scale ? "." : "", digits[count - 1]);
}

static void show_signed(struct buffer *out, int64_t value, unsigned scale)
{
    show_scaled(out, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, scale);
}

static void show_date(struct buffer *out, int64_t unix_day)
{
    time_t seconds = unix_day * 86400;
    struct tm civil;

    gmtime_r(&seconds, &civil);
    buffer_printf(out, "%04d-%02d-%02d", civil.tm_year + 1900, civil.tm_mon + 1, civil.tm_mday);
}

static void show_time(struct buffer *out, uint64_t units, unsigned scale)
{
    uint64_t per_second = 1;

    for (unsigned i = 0; i < scale; i++)
        per_second *= 10;

    unsigned seconds = (unsigned)(units / per_second);

    buffer_printf(out, "%02u:%02u:%02u", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if (scale > 0)
        buffer_printf(out, ".%0*u", (int)scale, (unsigned)(units % per_second));
}

static void show_timestamp(struct buffer *out, int64_t unix_day, uint64_t units, unsigned scale)
{
    show_date(out, unix_day);
    buffer_append_byte(out, ' ');
    show_time(out, units, scale);
}

/* A datetimeoffset shows as it is stored: in UTC, and then its offset in minutes. */
static void show_moment(struct buffer *out, const struct column *column, const uint8_t *data)
{
    static const size_t time_sizes[] = {3, 3, 3, 4, 4, 5, 5, 5};
    size_t time_size = time_sizes[column->scale];

    if (column->type == SQL_DATE)
        show_date(out, (int64_t)bytes_load(data, 3) + UNIX_DAY_OF_YEAR_1);
    else if (column->type == SQL_TIME)
        show_time(out, bytes_load(data, time_size), column->scale);
    else if (column->type == SQL_DATETIME)
        show_timestamp(out, load_signed(data, 4) + UNIX_DAY_OF_1900, (bytes_load(data + 4, 4) * 10 + 1) / 3,
                       3);
    else if (column->type == SQL_SMALLDATETIME)
        show_timestamp(out, (int64_t)bytes_load(data, 2) + UNIX_DAY_OF_1900, bytes_load(data + 2, 2) * 60, 0);
    else
        show_timestamp(out, (int64_t)bytes_load(data + time_size, 3) + UNIX_DAY_OF_YEAR_1,
                       bytes_load(data, time_size), column->scale);
    if (column->type == SQL_DATETIMEOFFSET)
        buffer_printf(out, "Z%+d", (int)load_signed(data + time_size + 3, 2));
}

static void show_string(struct buffer *out, const struct column *column, struct slice bytes)
{
    enum sql_type type = column->type;

    if (type == SQL_VARIANT) {
        cr_assert(slice_starts_with(
            bytes, (struct slice){(const uint8_t *)VARIANT_HEADER, sizeof VARIANT_HEADER - 1}));
        bytes = slice_after(bytes, sizeof VARIANT_HEADER - 1);
    }
    if (type == SQL_NCHAR || type == SQL_NVARCHAR || type == SQL_NTEXT || type == SQL_XML ||
        type == SQL_VARIANT) {
        if (!text_append_utf8(out, bytes))
            cr_assert_fail("invalid UTF-16 was written");
    } else if (type == SQL_JSON || column->code_page == CODE_PAGE_UTF8) {
        buffer_append(out, bytes.data, bytes.size);
    } else {
        for (size_t i = 0; i < bytes.size; i++) {
            if (!column_is_text(column))
                buffer_printf(out, "%02X", bytes.data[i]);
            else if (bytes.data[i] < ' ' || bytes.data[i] > '~')
                buffer_printf(out, "<%02X>", bytes.data[i]);
            else
                buffer_append_byte(out, bytes.data[i]);
        }
    }
}

static void show_value(struct buffer *out, const struct column *column, struct slice bytes)
{
    const uint8_t *data = bytes.data;
    union {
        float narrow;
        double wide;
        unsigned __int128 magnitude;
    } number = {0};

    if (column->type == SQL_TINYINT || column->type == SQL_BIT) {
        show_signed(out, data[0], 0);
    } else if (column->type <= SQL_BIGINT || column->type == SQL_SMALLMONEY) {
        show_signed(out, load_signed(data, bytes.size), column->type == SQL_SMALLMONEY ? 4 : 0);
    } else if (column->type == SQL_MONEY) {
        show_signed(out, (int64_t)(bytes_load(data, 4) << 32 | bytes_load(data + 4, 4)), 4);
    } else if (column->type <= SQL_NUMERIC) {
        memcpy(&number, data + 1, sizeof number);
        show_scaled(out, data[0] != 1, number.magnitude, column->scale);
    } else if (column->type <= SQL_FLOAT) {
        memcpy(&number, data, bytes.size);
        buffer_printf(out, "%a", column->type == SQL_REAL ? number.narrow : number.wide);
    } else if (column->type <= SQL_DATETIME) {
        show_moment(out, column, data);
    } else {
        show_string(out, column, bytes);
    }
}

const char *subject_show(struct subject *subject, const uint8_t *start, struct encoded encoded)
{
    struct wire_layout layout = wire_layout_of(&subject->column);
    struct buffer *out = &subject->shown;
    struct cell cell;

    out->size = subject->bytes.size = 0;
    if (encoded.status >= VALUE_FIRST_FAULT) {
        buffer_printf(out, "!%s", value_status_cause(encoded.status));
        return buffer_text(out);
    }

    struct slice rest = {start, (size_t)(encoded.end - start)};

    if (!wire_read_cell(layout, &rest, &cell, NULL) || rest.size != 0 ||
        (!cell.null && layout.size != 0 && cell.bytes.size != layout.size))
        cr_assert_fail("%s: the framing is wrong", subject->type);
    buffer_append(&subject->bytes, cell.bytes.data, cell.bytes.size);
    if (encoded.status != VALUE_OK)
        buffer_append_byte(out, encoded.status == VALUE_ROUNDED ? '~' : '?');
    if (cell.null)
        buffer_append_text(out, "NULL");
    else
        show_value(out, &subject->column, cell.bytes);
    return buffer_text(out);
}

/* Both allocations are as small as the contract allows, for the address sanitizer's sake. */
static struct encoded convert_padded(const struct converter *converter, struct slice text, uint8_t padding,
                                     uint8_t **out)
{
    size_t bound = converter_bound(converter, text.size);
    uint8_t *input = memory_zeroed(text.size + SLICE_PADDING, 1);

    *out = memory_zeroed(bound + SLICE_PADDING, 1);
    memset(mempcpy(input, text.data, text.size), padding, SLICE_PADDING);

    struct encoded encoded = converter->encode(converter, (struct slice){input, text.size}, *out);

    free(input);
    if (encoded.status >= VALUE_FIRST_FAULT)
        encoded.end = *out;
    if (encoded.end > *out + bound)
        cr_assert_fail("the value is longer than its bound");
    return encoded;
}

const char *subject_convert(struct subject *subject, struct slice text)
{
    static const uint8_t paddings[] = {'0', '7', '.', '-', 0xBF};
    uint8_t *out;
    struct encoded encoded = convert_padded(&subject->converter, text, '|', &out);

    for (size_t i = 0; i < COUNT_OF(paddings); i++) {
        uint8_t *other_out;
        struct encoded other = convert_padded(&subject->converter, text, paddings[i], &other_out);

        if (other.status != encoded.status ||
            !slice_equals((struct slice){out, (size_t)(encoded.end - out)},
                          (struct slice){other_out, (size_t)(other.end - other_out)}))
            cr_assert_fail("%s: \"%.*s\" depends on its padding", subject->type, (int)text.size, text.data);
        free(other_out);
    }
    subject_show(subject, out, encoded);
    free(out);
    return buffer_text(&subject->shown);
}

void subject_expect(struct subject *subject, const char *text, const char *expected)
{
    const char *shown = subject_convert(subject, slice_of(text));

    if (strcmp(shown, expected) != 0)
        cr_assert_fail("%s: \"%.200s\" gave %.200s, not %.200s", subject->type, text, shown, expected);
}

void expect_each(struct value_options options, const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct subject subject;

        subject_open(&subject, example->type, options);

        const char *shown = subject_convert(&subject, slice_of(example->text));

        cr_expect_str_eq(shown, example->expected, "%s: \"%s\" gave %s, not %s", example->type, example->text,
                         shown, example->expected);
        subject_close(&subject);
    }
}

void append_random(struct buffer *out, struct random *random, const char *alphabet, size_t count)
{
    while (count-- > 0)
        buffer_append_byte(out, (uint8_t)alphabet[random_below(random, strlen(alphabet))]);
}
