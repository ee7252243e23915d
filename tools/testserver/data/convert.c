#include "data/convert.h"

#include <ctype.h>
#include <jansson.h>
#include <libxml/parser.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "data/charset.h"
#include "data/exact.h"
#include "data/message.h"
#include "data/moment.h"
#include "wire/field.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF" /* SqlClient puts one before xml */

enum {
    STYLE_HEX_WITH_PREFIX = 1,
    STYLE_HEX = 2,
};

struct conversion {
    struct type from;
    struct type to;
    int style;
    struct value *value;
    struct buffer *scratch; /* holds the result */
    struct buffer work;     /* holds what lies between */
    struct error *error;
};

/* Where each byte of a GUID's text is on the wire. */
static const uint8_t guid_order[GUID_SIZE] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};

static bool has_dash_before(size_t guid_byte)
{
    return guid_byte >= 4 && guid_byte <= 10 && guid_byte % 2 == 0;
}

static bool is_possible(struct type from, struct type to)
{
    enum type_family source = type_family(from);
    enum type_family target = type_family(to);

    if (target == FAMILY_VARIANT)
        return from.length != LENGTH_MAX && !type_is_assembly(from);
    if (source == target)
        return !(from.id == TYPE_DATE && to.id == TYPE_TIME) && !(from.id == TYPE_TIME && to.id == TYPE_DATE);
    if (source == FAMILY_TEXT || target == FAMILY_TEXT || source == FAMILY_VARIANT)
        return !type_is_assembly(from) && !type_is_assembly(to);
    if (source == FAMILY_BINARY || target == FAMILY_BINARY)
        return source == FAMILY_INTEGER || source == FAMILY_GUID || target == FAMILY_INTEGER ||
               target == FAMILY_GUID;
    return type_is_number(from) && type_is_number(to);
}

bool convert_check(struct type from, struct type to, bool is_explicit, struct error *error)
{
    if (from.id == TYPE_NULL || from.id == to.id)
        return true;
    if (!is_possible(from, to))
        return message_raise(error, MESSAGE_CONVERSION_NOT_ALLOWED,
                             "Explicit conversion from data type %s to %s is not allowed.", type_name(from),
                             type_name(to));
    if (!is_explicit &&
        (from.id == TYPE_VARIANT || (type_family(from) == FAMILY_TEXT && type_family(to) == FAMILY_BINARY)))
        return message_raise(error, MESSAGE_IMPLICIT_CONVERSION,
                             "Implicit conversion from data type %s to %s is not allowed. Use the CONVERT "
                             "function to run this query.",
                             type_name(from), type_name(to));
    return true;
}

static bool overflow(const struct conversion *conversion)
{
    return message_raise(conversion->error, MESSAGE_OVERFLOW,
                         "Arithmetic overflow error converting %s to data type %s.",
                         type_name(conversion->from), type_name(conversion->to));
}

static bool truncation(const struct conversion *conversion)
{
    return message_raise(conversion->error, MESSAGE_TRUNCATED, "String or binary data would be truncated.");
}

static bool unreadable(const struct conversion *conversion)
{
    struct slice text = conversion->value->bytes;

    if (type_family(conversion->to) == FAMILY_INTEGER && conversion->to.id != TYPE_BIGINT)
        return message_raise(conversion->error, MESSAGE_NOT_AN_INTEGER,
                             "Conversion failed when converting the %s value '%.*s' to data type %s.",
                             type_name(conversion->from), (int)text.size, text.data,
                             type_name(conversion->to));
    return message_raise(conversion->error, MESSAGE_NOT_A_NUMBER, "Error converting data type %s to %s.",
                         type_name(conversion->from), type_name(conversion->to));
}

/* The source text without the blanks around it. */
static const char *trimmed_text(struct conversion *conversion)
{
    struct buffer *work = &conversion->work;

    buffer_append(work, conversion->value->bytes.data, conversion->value->bytes.size);
    while (work->size > 0 && work->data[work->size - 1] == ' ')
        work->size--;
    const char *text = buffer_text(work);
    return text + strspn(text, " ");
}

static bool read_exact_text(struct conversion *conversion, struct exact *number)
{
    const char *text = trimmed_text(conversion);
    enum type_family target = type_family(conversion->to);

    if (conversion->to.id == TYPE_BIT && (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0))
        text = strcasecmp(text, "true") == 0 ? "1" : "0";
    if (!*text && target != FAMILY_DECIMAL)
        text = "0";
    return (exact_parse(slice_of(text), number) && !(target == FAMILY_INTEGER && strchr(text, '.'))) ||
           unreadable(conversion);
}

static bool read_exact(struct conversion *conversion, struct exact *number)
{
    struct value value = *conversion->value;
    size_t size = (size_t)conversion->to.length;
    uint64_t bits = 0;

    switch (type_family(conversion->from)) {
    case FAMILY_TEXT:
        return read_exact_text(conversion, number);
    case FAMILY_FLOAT:
        buffer_printf(&conversion->work, "%.*f", MOST_DIGITS, value.real);
        return exact_parse(buffer_slice(&conversion->work), number) || overflow(conversion);
    case FAMILY_BINARY:
        for (size_t i = value.bytes.size - MIN(size, value.bytes.size); i < value.bytes.size; i++)
            bits = bits << 8 | value.bytes.data[i];
        *number = (struct exact){size == 8 ? (int64_t)bits : size == 4 ? (int32_t)bits : (int16_t)bits, 0};
        return true;
    default:
        *number = exact_from_value(conversion->from, value);
        return true;
    }
}

static bool to_exact(struct conversion *conversion)
{
    struct exact number;

    if (!read_exact(conversion, &number))
        return false;
    if (conversion->to.id == TYPE_BIT)
        number = (struct exact){number.units != 0, 0};
    if (type_family(conversion->to) == FAMILY_INTEGER)
        exact_rescale(&number, 0, type_family(conversion->from) != FAMILY_MONEY);
    return exact_to_value(number, conversion->to, conversion->scratch, conversion->value) ||
           overflow(conversion);
}

static bool to_float(struct conversion *conversion)
{
    double real = conversion->value->real;
    char *end;

    if (type_is_exact(conversion->from)) {
        exact_format(exact_from_value(conversion->from, *conversion->value), &conversion->work);
        real = strtod(buffer_text(&conversion->work), NULL);
    } else if (type_family(conversion->from) == FAMILY_TEXT) {
        const char *text = trimmed_text(conversion);

        real = strtod(text, &end);
        if (*end || text[strspn(text, "0123456789+-.eE")])
            return unreadable(conversion);
    }
    *conversion->value = value_real(conversion->to.id == TYPE_REAL ? (float)real : real);
    return isfinite(conversion->value->real) || overflow(conversion);
}

static bool to_moment(struct conversion *conversion)
{
    struct moment moment;

    if (type_family(conversion->from) == FAMILY_MOMENT)
        moment = moment_from_value(conversion->from, *conversion->value);
    else if (!moment_parse(trimmed_text(conversion), &moment))
        return message_raise(conversion->error, MESSAGE_NOT_A_DATE,
                             "Conversion failed when converting date and/or time from character string.");
    return moment_to_value(moment, conversion->to, conversion->scratch, conversion->value) ||
           message_raise(
               conversion->error, MESSAGE_DATE_OUT_OF_RANGE,
               "The conversion of a %s data type to a %s data type resulted in an out-of-range value.",
               type_name(conversion->from), type_name(conversion->to));
}

static void format_binary(const struct conversion *conversion, struct slice bytes, struct buffer *out)
{
    if (conversion->style != STYLE_HEX && conversion->style != STYLE_HEX_WITH_PREFIX) {
        charset_decode(type_code_page(conversion->to), bytes, out);
        return;
    }
    buffer_append_text(out, conversion->style == STYLE_HEX ? "" : "0x");
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(out, "%02X", bytes.data[i]);
}

static struct slice as_text(struct conversion *conversion)
{
    struct value value = *conversion->value;
    struct buffer *out = &conversion->work;
    struct exact number;

    switch (type_family(conversion->from)) {
    case FAMILY_TEXT:
        return value.bytes;
    case FAMILY_FLOAT:
        buffer_printf(out, conversion->style > 0 ? "%.16e" : "%g", value.real);
        break;
    case FAMILY_MOMENT:
        moment_format(moment_from_value(conversion->from, value), conversion->from, MAX(conversion->style, 0),
                      out);
        break;
    case FAMILY_BINARY:
        format_binary(conversion, value.bytes, out);
        break;
    case FAMILY_GUID:
        for (size_t i = 0; i < GUID_SIZE; i++)
            buffer_printf(out, "%s%02X", has_dash_before(i) ? "-" : "", value.bytes.data[guid_order[i]]);
        break;
    default:
        number = exact_from_value(conversion->from, value);
        if (type_family(conversion->from) == FAMILY_MONEY && conversion->style < 2)
            exact_rescale(&number, 2, false);
        exact_format(number, out);
    }
    return buffer_slice(out);
}

/* Leaves in `out` as much of `text` as fits the type, encoded, and returns the rest. */
static struct slice encode_what_fits(struct type type, struct slice text, struct buffer *out)
{
    charset_encode(type_code_page(type), text, out);
    if (type.length == LENGTH_MAX || out->size <= (size_t)type.length)
        return (struct slice){0};
    for (out->size = 0; text.size > 0;) {
        struct slice rest = text;
        size_t before = out->size;

        charset_next(&rest);
        charset_encode(type_code_page(type), (struct slice){text.data, text.size - rest.size}, out);
        if (out->size > (size_t)type.length) {
            out->size = before;
            break;
        }
        text = rest;
    }
    return text;
}

static void ignore_xml_error(void *context, const char *format, ...)
{
    (void)context;
    (void)format;
}

/* An xml value may be a fragment, so it is parsed inside an element, without its declaration. */
static bool is_xml(struct slice text)
{
    const uint8_t *end =
        slice_starts_with(text, slice_of("<?xml ")) ? memchr(text.data, '>', text.size) : NULL;
    struct buffer wrapped = {0};

    if (end)
        text = slice_after(text, (size_t)(end + 1 - text.data));
    buffer_printf(&wrapped, "<value>%.*s</value>", (int)text.size, text.size ? (const char *)text.data : "");
    xmlSetGenericErrorFunc(NULL, ignore_xml_error);
    xmlDoc *document = xmlReadMemory(buffer_text(&wrapped), (int)wrapped.size, NULL, "UTF-8",
                                     XML_PARSE_NONET | XML_PARSE_HUGE);
    bool is_well_formed = document != NULL;
    xmlFreeDoc(document);
    buffer_free(&wrapped);
    return is_well_formed;
}

static bool is_json(struct slice text)
{
    json_t *document =
        json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    bool is_well_formed = document != NULL;

    json_decref(document);
    return is_well_formed;
}

static bool to_text(struct conversion *conversion)
{
    struct type to = conversion->to;
    struct slice text = as_text(conversion);
    struct buffer encoded = {0};

    if (to.id == TYPE_XML && slice_starts_with(text, slice_of(BYTE_ORDER_MARK)))
        text = slice_after(text, strlen(BYTE_ORDER_MARK));
    if (to.id == TYPE_XML && !is_xml(text))
        return message_raise(conversion->error, MESSAGE_INVALID_XML,
                             "XML parsing: the value is not well formed");
    if (to.id == TYPE_JSON && !is_json(text))
        return message_raise(conversion->error, MESSAGE_INVALID_JSON, "JSON text is not properly formatted.");

    struct slice lost = encode_what_fits(to, text, &encoded);
    charset_decode(type_code_page(to), buffer_slice(&encoded), conversion->scratch);
    for (size_t size = encoded.size; type_is_padded(to) && size < (size_t)to.length;
         size += 1 + type_is_wide(to))
        buffer_append_byte(conversion->scratch, ' ');
    buffer_free(&encoded);
    *conversion->value = value_text(buffer_slice(conversion->scratch));
    if (collation_compare(lost, slice_of(""), false) == 0)
        return true;
    if (type_is_number(conversion->from) || conversion->from.id == TYPE_GUID)
        return overflow(conversion);
    return conversion->style != STYLE_ASSIGNMENT || truncation(conversion);
}

static bool take_hex_byte(const char **text, uint8_t *byte)
{
    const char *at = *text;

    if (!isxdigit((unsigned char)at[0]) || !isxdigit((unsigned char)at[1]))
        return false;
    *byte = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
    *text += 2;
    return true;
}

static bool append_text_as_binary(struct conversion *conversion)
{
    uint8_t byte;

    if (conversion->style != STYLE_HEX && conversion->style != STYLE_HEX_WITH_PREFIX) {
        charset_encode(type_code_page(conversion->from), conversion->value->bytes, conversion->scratch);
        return true;
    }

    const char *text = trimmed_text(conversion);
    if (conversion->style == STYLE_HEX_WITH_PREFIX) {
        if (strncasecmp(text, "0x", 2) != 0)
            return unreadable(conversion);
        text += 2;
    }
    while (take_hex_byte(&text, &byte))
        buffer_append_byte(conversion->scratch, byte);
    return !*text || unreadable(conversion);
}

static bool to_binary(struct conversion *conversion)
{
    struct buffer *out = conversion->scratch;
    size_t length = (size_t)conversion->to.length;
    bool is_padded = type_is_padded(conversion->to) || conversion->to.id == TYPE_GUID;

    if (type_family(conversion->from) == FAMILY_INTEGER) {
        for (size_t i = is_padded ? length : MIN(length, (size_t)conversion->from.length); i-- > 0;)
            buffer_append_byte(out, i < (size_t)conversion->from.length
                                        ? (uint8_t)(conversion->value->integer >> (8 * i))
                                        : 0);
    } else if (type_family(conversion->from) != FAMILY_TEXT) {
        buffer_append(out, conversion->value->bytes.data, conversion->value->bytes.size);
    } else if (!append_text_as_binary(conversion)) {
        return false;
    }
    if (out->size > length && conversion->style == STYLE_ASSIGNMENT)
        return truncation(conversion);
    while (is_padded && out->size < length)
        buffer_append_byte(out, 0);
    *conversion->value = value_bytes((struct slice){out->data, MIN(out->size, length)});
    return true;
}

static bool to_guid(struct conversion *conversion)
{
    if (type_family(conversion->from) != FAMILY_TEXT)
        return to_binary(conversion);

    const char *text = trimmed_text(conversion);
    uint8_t *bytes = buffer_reserve(conversion->scratch, GUID_SIZE);

    text += *text == '{';
    for (size_t i = 0; i < GUID_SIZE; i++)
        if ((has_dash_before(i) && *text++ != '-') || !take_hex_byte(&text, &bytes[guid_order[i]]))
            return message_raise(
                conversion->error, MESSAGE_NOT_A_GUID,
                "Conversion failed when converting from a character string to uniqueidentifier.");
    *conversion->value = value_bytes((struct slice){bytes, GUID_SIZE});
    return true;
}

static bool to_variant(struct conversion *conversion)
{
    field_write_variant(conversion->from, *conversion->value, conversion->scratch);
    *conversion->value = value_bytes(buffer_slice(conversion->scratch));
    return true;
}

static bool from_variant(struct conversion *conversion)
{
    struct field_format format;
    struct slice bytes;
    struct buffer *scratch = conversion->scratch;
    struct value *value = conversion->value;

    field_open_variant(value->bytes, &format, &bytes);
    *value = field_decode(&format, bytes, &conversion->work);
    if (!convert_check(format.type, conversion->to, true, conversion->error) ||
        !convert_value(format.type, conversion->to, conversion->style, value, scratch, conversion->error))
        return false;
    if (value->bytes.size > 0 && value->bytes.data == conversion->work.data) {
        buffer_append(scratch, value->bytes.data, value->bytes.size);
        value->bytes = buffer_slice(scratch);
    }
    return true;
}

/* Text is always looked at, since the wire may bring it unpadded or in another code page. */
static bool needs_nothing(struct type from, struct type to, struct value value)
{
    if (type_family(to) != FAMILY_TEXT)
        return type_pack(from) == type_pack(to) && !type_is_padded(to);
    if (type_family(from) != FAMILY_TEXT || to.id == TYPE_XML || to.id == TYPE_JSON)
        return false;
    if (!type_is_wide(to) && !charset_is_ascii(value.bytes))
        return false;
    if (type_is_padded(to))
        return !type_is_wide(to) && value.bytes.size == (size_t)to.length;
    return value.bytes.size * (1 + type_is_wide(to)) <= (size_t)to.length;
}

bool convert_value(struct type from, struct type to, int style, struct value *value, struct buffer *scratch,
                   struct error *error)
{
    static bool (*const converters[])(struct conversion *) = {
        [FAMILY_INTEGER] = to_exact, [FAMILY_MONEY] = to_exact,   [FAMILY_DECIMAL] = to_exact,
        [FAMILY_FLOAT] = to_float,   [FAMILY_MOMENT] = to_moment, [FAMILY_TEXT] = to_text,
        [FAMILY_BINARY] = to_binary, [FAMILY_GUID] = to_guid,     [FAMILY_VARIANT] = to_variant,
    };

    if (value->kind == VALUE_NULL || needs_nothing(from, to, *value))
        return true;

    struct conversion conversion = {from, to, style, value, scratch, {0}, error};
    scratch->size = 0;
    bool converted =
        from.id == TYPE_VARIANT ? from_variant(&conversion) : converters[type_family(to)](&conversion);
    buffer_free(&conversion.work);
    return converted;
}

void convert_describe(struct type type, struct value value, struct buffer *out)
{
    int style = type_family(type) == FAMILY_MOMENT ? STYLE_ISO_TEXT : type_family(type) == FAMILY_BINARY;
    struct buffer scratch = {0};
    struct error error;

    if (value.kind != VALUE_NULL &&
        convert_value(type, type_of(TYPE_NVARCHAR), style, &value, &scratch, &error))
        buffer_append(out, value.bytes.data, value.bytes.size);
    else
        buffer_append_text(out, "<NULL>");
    buffer_free(&scratch);
}
