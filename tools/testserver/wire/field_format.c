/* TYPE_INFO, and the short form of it inside a sql_variant. */
#include "data/exact.h"
#include "data/moment.h"
#include "wire/field.h"

#define LARGEST_VALUE INT32_MAX

/* The codes of each type's fixed form, if it has one, and of the form that carries a length. */
static const struct {
    uint8_t fixed;
    uint8_t sized;
} codes[TYPE_COUNT] = {
    [TYPE_BINARY] = {0, 0xAD},
    [TYPE_VARBINARY] = {0, 0xA5},
    [TYPE_CHAR] = {0, 0xAF},
    [TYPE_VARCHAR] = {0, 0xA7},
    [TYPE_NCHAR] = {0, 0xEF},
    [TYPE_NVARCHAR] = {0, 0xE7},
    [TYPE_GUID] = {0, 0x24},
    [TYPE_ROWVERSION] = {0, 0xAD},
    [TYPE_IMAGE] = {0, 0x22},
    [TYPE_TEXT] = {0, 0x23},
    [TYPE_NTEXT] = {0, 0x63},
    [TYPE_BIT] = {0x32, 0x68},
    [TYPE_TINYINT] = {0x30, 0x26},
    [TYPE_SMALLINT] = {0x34, 0x26},
    [TYPE_INT] = {0x38, 0x26},
    [TYPE_BIGINT] = {0x7F, 0x26},
    [TYPE_SMALLMONEY] = {0x7A, 0x6E},
    [TYPE_MONEY] = {0x3C, 0x6E},
    [TYPE_DECIMAL] = {0, 0x6A},
    [TYPE_NUMERIC] = {0, 0x6C},
    [TYPE_REAL] = {0x3B, 0x6D},
    [TYPE_FLOAT] = {0x3E, 0x6D},
    [TYPE_TIME] = {0, 0x29},
    [TYPE_DATE] = {0, 0x28},
    [TYPE_SMALLDATETIME] = {0x3A, 0x6F},
    [TYPE_DATETIME] = {0x3D, 0x6F},
    [TYPE_DATETIME2] = {0, 0x2A},
    [TYPE_DATETIMEOFFSET] = {0, 0x2B},
    [TYPE_XML] = {0, 0xF1},
    [TYPE_JSON] = {0, 0xA7},
    [TYPE_VARIANT] = {0, 0x62},
    [TYPE_HIERARCHYID] = {0, 0xF0},
    [TYPE_GEOMETRY] = {0, 0xF0},
    [TYPE_GEOGRAPHY] = {0, 0xF0},
};

static enum framing framing_of(struct type type, bool is_nullable)
{
    if (type_is_legacy_large(type))
        return FRAMING_TEXT_POINTER;
    if (type.length == LENGTH_MAX || type_is_assembly(type))
        return FRAMING_CHUNKS;
    if (type.id == TYPE_VARIANT)
        return FRAMING_LONG;
    if (type_has_length(type) || type.id == TYPE_ROWVERSION)
        return FRAMING_SHORT;
    return codes[type.id].fixed && !is_nullable ? FRAMING_NONE : FRAMING_BYTE;
}

struct field_format field_format_of(struct type type, bool is_nullable)
{
    enum type_family family = type_family(type);
    struct field_format format = {
        .type = type,
        .framing = framing_of(type, is_nullable),
        .most_size = type.length == LENGTH_MAX ? LARGEST_VALUE : (size_t)type.length,
        .has_invalid_values = family == FAMILY_DECIMAL || family == FAMILY_FLOAT || family == FAMILY_MOMENT ||
                              family == FAMILY_VARIANT || type.id == TYPE_BIT,
    };

    if (family == FAMILY_DECIMAL) {
        /* Clients send anything from the fewest bytes that hold the precision to all 17. */
        format.least_size = 2;
        format.most_size = FIELD_LARGEST_DECIMAL;
        format.limit = (unsigned __int128)exact_power(type.precision);
    } else if (format.framing <= FRAMING_BYTE) {
        format.least_size = format.most_size;
        format.limit = (unsigned __int128)(TICKS_PER_DAY / TICKS_PER_SECOND * exact_power(type.scale));
    }
    return format;
}

/* The first type with this code; with a `size`, the first that also has that size. */
static enum type_id type_with_code(uint64_t code, uint64_t size)
{
    for (int id = TYPE_NULL + 1; code != 0 && id < TYPE_COUNT; id++)
        if ((codes[id].fixed == code || codes[id].sized == code) &&
            (!size || size == (uint64_t)type_traits[id].length))
            return id;
    return TYPE_NULL;
}

static void read_collation(struct cursor *cursor, struct type *type)
{
    if (type_family(*type) != FAMILY_TEXT)
        return;

    struct slice wire = cursor_take(cursor, COLLATION_WIRE_SIZE);
    type->collation = wire.size > 0 ? collation_from_wire(wire.data) : 0;
}

static void write_collation(struct type type, struct buffer *out)
{
    if (type_family(type) == FAMILY_TEXT) {
        collation_to_wire(type.collation, buffer_reserve(out, COLLATION_WIRE_SIZE));
        out->size += COLLATION_WIRE_SIZE;
    }
}

static bool read_length(struct cursor *cursor, struct type *type)
{
    uint64_t length = cursor_integer(cursor, 2);

    type->length = (int16_t)length;
    if (length == UINT16_MAX)
        return !type_is_padded(*type);
    return length <= LONGEST_SHORT_VALUE && !(type_is_wide(*type) && length % 2 != 0);
}

static bool read_scale(struct cursor *cursor, struct type *type)
{
    enum type_id id = type->id;

    if (type_has_fraction(*type)) {
        *type = type_fractional(id, (int)cursor_integer(cursor, 1));
        return type->scale <= MOST_FRACTION_DIGITS;
    }
    if (type_family(*type) != FAMILY_DECIMAL)
        return true;

    int precision = (int)cursor_integer(cursor, 1);
    *type = type_decimal(precision, (int)cursor_integer(cursor, 1));
    type->id = id;
    return precision >= 1 && precision <= MOST_DIGITS && type->scale <= precision;
}

static void write_scale(struct type type, struct buffer *out)
{
    if (type_family(type) == FAMILY_DECIMAL)
        buffer_append_byte(out, type.precision);
    if (type_family(type) == FAMILY_DECIMAL || type_has_fraction(type))
        buffer_append_byte(out, type.scale);
}

static bool has_size_byte(struct type type)
{
    return codes[type.id].fixed || type.id == TYPE_GUID || type_family(type) == FAMILY_DECIMAL;
}

bool field_read_format(struct cursor *cursor, bool is_bulk, struct field_format *format)
{
    uint64_t code = cursor_integer(cursor, 1);
    struct type type = type_of(type_with_code(code, 0));
    bool is_fixed = codes[type.id].fixed == code;
    bool is_valid = true;

    if (type.id == TYPE_XML || type_is_assembly(type))
        return false;
    if (!is_fixed && has_size_byte(type)) {
        uint64_t size = cursor_integer(cursor, 1);

        if (type_family(type) != FAMILY_DECIMAL)
            type = type_of(type_with_code(code, size));
        is_valid = size > 0 && size <= FIELD_LARGEST_DECIMAL;
    } else if (type_has_length(type)) {
        is_valid = read_length(cursor, &type);
    } else if (type_is_legacy_large(type) || type.id == TYPE_VARIANT) {
        cursor_take(cursor, 4);
    }
    read_collation(cursor, &type);
    if (!read_scale(cursor, &type) || !is_valid || type.id == TYPE_NULL)
        return false;
    *format = field_format_of(type, !is_fixed);
    if (type_is_legacy_large(type) && is_bulk)
        cursor_take(cursor, cursor_integer(cursor, 2) * 2);
    else if (type_is_legacy_large(type))
        format->framing = FRAMING_LONG;
    return true;
}

static void write_assembly(struct type type, struct buffer *out)
{
    put_integer(out, (uint16_t)type.length, 2);
    put_counted_text(out, "master", 1);
    put_counted_text(out, "sys", 1);
    put_counted_text(out, type_name(type), 1);
    put_counted_text(out, "Microsoft.SqlServer.Types", 2);
}

void field_write_format(const struct field_format *format, struct buffer *out)
{
    struct type type = format->type;

    buffer_append_byte(out, format->framing == FRAMING_NONE ? codes[type.id].fixed : codes[type.id].sized);
    if (format->framing == FRAMING_BYTE) {
        if (has_size_byte(type))
            put_integer(out, format->most_size, 1);
        write_scale(type, out);
    } else if (type.id == TYPE_XML) {
        buffer_append_byte(out, 0); /* no schema */
    } else if (type_is_assembly(type)) {
        write_assembly(type, out);
    } else if (type.id == TYPE_VARIANT) {
        put_integer(out, FIELD_LARGEST_VARIANT, 4);
    } else if (type_is_legacy_large(type)) {
        put_integer(out, LARGEST_VALUE - type_is_wide(type), 4);
        write_collation(type, out);
        buffer_append_byte(out, 1); /* parts in the table's name */
        put_counted_text(out, "table", 2);
    } else if (format->framing != FRAMING_NONE) {
        put_integer(out, (uint16_t)type.length, 2);
        write_collation(type, out);
    }
}

static uint8_t variant_code(struct type type)
{
    return codes[type.id].fixed ? codes[type.id].fixed : codes[type.id].sized;
}

bool field_open_variant(struct slice variant, struct field_format *format, struct slice *bytes)
{
    struct cursor cursor = {variant, false};
    uint64_t code = cursor_integer(&cursor, 1);
    struct type type = type_of(type_with_code(code, 0));
    struct cursor properties = {cursor_take(&cursor, cursor_integer(&cursor, 1)), false};

    read_collation(&properties, &type);
    if ((type_has_length(type) && !read_length(&properties, &type)) || !read_scale(&properties, &type))
        return false;
    *format = field_format_of(type, true);
    *bytes = cursor.rest;
    return type.id != TYPE_NULL && code == variant_code(type) && format->framing <= FRAMING_SHORT &&
           !cursor.overran && !properties.overran && properties.rest.size == 0;
}

void field_write_variant(struct type type, struct value value, struct buffer *out)
{
    buffer_append_byte(out, variant_code(type));

    size_t start = put_length_start(out, 1);
    write_collation(type, out);
    if (type_has_length(type) || type.id == TYPE_ROWVERSION)
        put_integer(out, (uint16_t)type.length, 2);
    write_scale(type, out);
    put_length_end(out, start, 1);
    field_write_bare(type, value, out);
}
