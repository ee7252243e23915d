#include "data/type.h"

#include <strings.h>
#include <sys/param.h>

#include "data/charset.h"

#define ASSEMBLY_SYSTEM_ID 240
#define FIRST_ASSEMBLY_USER_ID 128
#define SYSNAME_SIZE 256
#define LEAST_KEPT_SCALE 6

const struct type_traits type_traits[TYPE_COUNT] = {
    [TYPE_NULL] = {"NULL", FAMILY_INTEGER, 56, 4, 1, 0},
    [TYPE_BINARY] = {"binary", FAMILY_BINARY, 173, 0, 0, 0},
    [TYPE_VARBINARY] = {"varbinary", FAMILY_BINARY, 165, 0, 0, 0},
    [TYPE_CHAR] = {"char", FAMILY_TEXT, 175, 0, 0, 0},
    [TYPE_VARCHAR] = {"varchar", FAMILY_TEXT, 167, 0, 0, 0},
    [TYPE_NCHAR] = {"nchar", FAMILY_TEXT, 239, 0, 0, 0},
    [TYPE_NVARCHAR] = {"nvarchar", FAMILY_TEXT, 231, 0, 0, 0},
    [TYPE_GUID] = {"uniqueidentifier", FAMILY_GUID, 36, GUID_SIZE, 0, 0},
    [TYPE_ROWVERSION] = {"timestamp", FAMILY_BINARY, 189, 8, 0, 0},
    [TYPE_IMAGE] = {"image", FAMILY_BINARY, 34, LENGTH_MAX, 0, 0},
    [TYPE_TEXT] = {"text", FAMILY_TEXT, 35, LENGTH_MAX, 0, 0},
    [TYPE_NTEXT] = {"ntext", FAMILY_TEXT, 99, LENGTH_MAX, 0, 0},
    [TYPE_BIT] = {"bit", FAMILY_INTEGER, 104, 1, 1, 0},
    [TYPE_TINYINT] = {"tinyint", FAMILY_INTEGER, 48, 1, 3, 0},
    [TYPE_SMALLINT] = {"smallint", FAMILY_INTEGER, 52, 2, 5, 0},
    [TYPE_INT] = {"int", FAMILY_INTEGER, 56, 4, 10, 0},
    [TYPE_BIGINT] = {"bigint", FAMILY_INTEGER, 127, 8, 19, 0},
    [TYPE_SMALLMONEY] = {"smallmoney", FAMILY_MONEY, 122, 4, 10, 4},
    [TYPE_MONEY] = {"money", FAMILY_MONEY, 60, 8, 19, 4},
    [TYPE_DECIMAL] = {"decimal", FAMILY_DECIMAL, 106, 9, 18, 0},
    [TYPE_NUMERIC] = {"numeric", FAMILY_DECIMAL, 108, 9, 18, 0},
    [TYPE_REAL] = {"real", FAMILY_FLOAT, 59, 4, 24, 0},
    [TYPE_FLOAT] = {"float", FAMILY_FLOAT, 62, 8, 53, 0},
    [TYPE_TIME] = {"time", FAMILY_MOMENT, 41, 5, 16, 7},
    [TYPE_DATE] = {"date", FAMILY_MOMENT, 40, 3, 10, 0},
    [TYPE_SMALLDATETIME] = {"smalldatetime", FAMILY_MOMENT, 58, 4, 16, 0},
    [TYPE_DATETIME] = {"datetime", FAMILY_MOMENT, 61, 8, 23, 3},
    [TYPE_DATETIME2] = {"datetime2", FAMILY_MOMENT, 42, 8, 27, 7},
    [TYPE_DATETIMEOFFSET] = {"datetimeoffset", FAMILY_MOMENT, 43, 10, 34, 7},
    [TYPE_XML] = {"xml", FAMILY_TEXT, 241, LENGTH_MAX, 0, 0},
    [TYPE_JSON] = {"json", FAMILY_TEXT, 244, LENGTH_MAX, 0, 0},
    [TYPE_VARIANT] = {"sql_variant", FAMILY_VARIANT, 98, 8016, 0, 0},
    [TYPE_HIERARCHYID] = {"hierarchyid", FAMILY_BINARY, ASSEMBLY_SYSTEM_ID, 892, 0, 0},
    [TYPE_GEOMETRY] = {"geometry", FAMILY_BINARY, ASSEMBLY_SYSTEM_ID, LENGTH_MAX, 0, 0},
    [TYPE_GEOGRAPHY] = {"geography", FAMILY_BINARY, ASSEMBLY_SYSTEM_ID, LENGTH_MAX, 0, 0},
};

struct type type_of(enum type_id id)
{
    const struct type_traits *traits = &type_traits[id];
    struct type type = {id, traits->precision, traits->scale, traits->length, 0};

    if (type.length == 0)
        type.length = type_is_padded(type) ? LONGEST_SHORT_VALUE : LENGTH_MAX;
    if (traits->family == FAMILY_TEXT)
        type.collation = id == TYPE_JSON ? COLLATION_JSON : COLLATION_DEFAULT;
    return type;
}

struct type type_sized(enum type_id id, int64_t length)
{
    struct type type = type_of(id);

    if (length >= 0 && length <= LONGEST_SHORT_VALUE)
        type.length = (int16_t)MAX(length, type_is_wide(type) ? 2 : 1);
    return type;
}

struct type type_decimal(int precision, int scale)
{
    int length = precision <= 9 ? 5 : precision <= 19 ? 9 : precision <= 28 ? 13 : 17;

    return (struct type){TYPE_DECIMAL, (uint8_t)precision, (uint8_t)scale, (int16_t)length, 0};
}

struct type type_decimal_result(int whole_digits, int scale)
{
    if (whole_digits + scale <= MOST_DIGITS)
        return type_decimal(whole_digits + scale, scale);
    return type_decimal(MOST_DIGITS, MAX(MOST_DIGITS - whole_digits, MIN(scale, LEAST_KEPT_SCALE)));
}

struct type type_fractional(enum type_id id, int scale)
{
    struct type type = type_of(id);

    type.length = (int16_t)(type.length - (scale <= 2) - (scale <= 4));
    type.precision -= MOST_FRACTION_DIGITS - scale + (scale == 0);
    type.scale = (uint8_t)scale;
    return type;
}

struct type type_sysname(void)
{
    return type_sized(TYPE_NVARCHAR, SYSNAME_SIZE);
}

enum type_id type_named(const char *name)
{
    static const char *const synonyms[][2] = {
        {"rowversion", "timestamp"}, {"integer", "int"}, {"dec", "decimal"}, {"character", "char"}};

    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (strcasecmp(name, synonyms[i][0]) == 0)
            name = synonyms[i][1];
    for (int id = TYPE_NULL + 1; id < TYPE_COUNT; id++)
        if (strcasecmp(name, type_traits[id].name) == 0)
            return id;
    return TYPE_NULL;
}

static struct type common_sized(struct type high, struct type low)
{
    int low_length = low.length * (type_is_wide(high) && !type_is_wide(low) ? 2 : 1);
    struct type type =
        type_sized(high.id, MIN(high.length, low.length) < 0 ? LENGTH_MAX : MAX(high.length, low_length));

    /* Literals and variables have the default collation, and yield to a column's. */
    type.collation = high.collation == COLLATION_DEFAULT && low.collation ? low.collation : high.collation;
    return type;
}

struct type type_common(struct type left, struct type right)
{
    struct type high = left.id >= right.id ? left : right;
    struct type low = left.id >= right.id ? right : left;
    int scale = MAX(high.scale, low.scale);

    if (low.id == TYPE_NULL)
        return high;
    if (type_has_length(high))
        return common_sized(high, low);
    if (type_family(high) == FAMILY_DECIMAL && type_is_exact(low)) {
        int whole_digits = MAX(high.precision - high.scale, low.precision - low.scale);

        return type_decimal(MIN(whole_digits + scale, MOST_DIGITS), MIN(scale, MOST_DIGITS - whole_digits));
    }
    if (type_has_fraction(high))
        return type_fractional(high.id, type_family(low) == FAMILY_MOMENT ? scale : high.scale);
    return high;
}

int type_code_page(struct type type)
{
    return type_is_wide(type) ? CODE_PAGE_UTF16 : collation_code_page(type.collation);
}

int type_user_id(struct type type)
{
    return type_is_assembly(type) ? FIRST_ASSEMBLY_USER_ID + type.id - TYPE_HIERARCHYID
                                  : type_traits[type.id].system_id;
}

int64_t type_pack(struct type type)
{
    return type.id | type.precision << 8 | type.scale << 16 | (int64_t)(uint16_t)type.length << 24 |
           (int64_t)type.collation << 40;
}

struct type type_unpack(int64_t packed)
{
    return (struct type){(uint8_t)packed, (uint8_t)(packed >> 8), (uint8_t)(packed >> 16),
                         (int16_t)(packed >> 24), (uint16_t)(packed >> 40)};
}
