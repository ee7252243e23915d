/* SQL Server's data types. */
#ifndef TESTSERVER_DATA_TYPE_H
#define TESTSERVER_DATA_TYPE_H

#include "base/buffer.h"
#include "data/collation.h"

/* In rising order of precedence. */
enum type_id {
    TYPE_NULL, /* of the literal NULL, which fits anywhere */
    TYPE_BINARY,
    TYPE_VARBINARY,
    TYPE_CHAR,
    TYPE_VARCHAR,
    TYPE_NCHAR,
    TYPE_NVARCHAR,
    TYPE_GUID,
    TYPE_ROWVERSION,
    TYPE_IMAGE,
    TYPE_TEXT,
    TYPE_NTEXT,
    TYPE_BIT,
    TYPE_TINYINT,
    TYPE_SMALLINT,
    TYPE_INT,
    TYPE_BIGINT,
    TYPE_SMALLMONEY,
    TYPE_MONEY,
    TYPE_DECIMAL,
    TYPE_NUMERIC,
    TYPE_REAL,
    TYPE_FLOAT,
    TYPE_TIME,
    TYPE_DATE,
    TYPE_SMALLDATETIME,
    TYPE_DATETIME,
    TYPE_DATETIME2,
    TYPE_DATETIMEOFFSET,
    TYPE_XML,
    TYPE_JSON,
    TYPE_VARIANT,
    TYPE_HIERARCHYID,
    TYPE_GEOMETRY,
    TYPE_GEOGRAPHY,
    TYPE_COUNT,
};

enum type_family {
    FAMILY_INTEGER,
    FAMILY_MONEY,
    FAMILY_DECIMAL,
    FAMILY_FLOAT,
    FAMILY_MOMENT,
    FAMILY_TEXT,
    FAMILY_BINARY,
    FAMILY_GUID,
    FAMILY_VARIANT,
};

#define LENGTH_MAX (-1)
#define LONGEST_SHORT_VALUE 8000
#define MOST_DIGITS 38
#define MOST_FRACTION_DIGITS 7
#define GUID_SIZE 16

struct type {
    uint8_t id;
    uint8_t precision;
    uint8_t scale;
    int16_t length; /* in bytes, or LENGTH_MAX */
    uint16_t collation;
};

struct type_traits {
    const char *name;
    enum type_family family;
    uint8_t system_id;
    int16_t length; /* 0 where the declaration decides */
    uint8_t precision;
    uint8_t scale;
};

extern const struct type_traits type_traits[TYPE_COUNT];

static inline enum type_family type_family(struct type type)
{
    return type_traits[type.id].family;
}

static inline const char *type_name(struct type type)
{
    return type_traits[type.id].name;
}

static inline bool type_is_exact(struct type type)
{
    return type_family(type) <= FAMILY_DECIMAL;
}

static inline bool type_is_number(struct type type)
{
    return type_family(type) <= FAMILY_FLOAT;
}

static inline bool type_is_wide(struct type type)
{
    return type.id == TYPE_NCHAR || type.id == TYPE_NVARCHAR || type.id == TYPE_NTEXT || type.id == TYPE_XML;
}

static inline bool type_is_padded(struct type type)
{
    return type.id == TYPE_CHAR || type.id == TYPE_NCHAR || type.id == TYPE_BINARY;
}

static inline bool type_has_length(struct type type)
{
    return type.id >= TYPE_BINARY && type.id <= TYPE_NVARCHAR;
}

static inline bool type_has_fraction(struct type type)
{
    return type.id == TYPE_TIME || type.id == TYPE_DATETIME2 || type.id == TYPE_DATETIMEOFFSET;
}

static inline bool type_is_legacy_large(struct type type)
{
    return type.id >= TYPE_IMAGE && type.id <= TYPE_NTEXT;
}

static inline bool type_is_assembly(struct type type)
{
    return type.id >= TYPE_HIERARCHYID;
}

static inline bool type_is_comparable(struct type type)
{
    return !type_is_legacy_large(type) && type.id != TYPE_XML && type.id != TYPE_JSON &&
           type.id < TYPE_GEOMETRY;
}

/* With the largest length, and the default precision and scale. */
struct type type_of(enum type_id id);

/* A character or binary type. A length beyond 8,000 bytes gives the (max) type. */
struct type type_sized(enum type_id id, int64_t length);
struct type type_decimal(int precision, int scale);

/* A decimal type for a result that may need more than 38 digits, in which case the fraction yields. */
struct type type_decimal_result(int whole_digits, int scale);

struct type type_fractional(enum type_id id, int scale);
struct type type_sysname(void);

/* TYPE_NULL if there is none. */
enum type_id type_named(const char *name);

/* The type that two operands are converted to. */
struct type type_common(struct type left, struct type right);

int type_code_page(struct type type);
int type_user_id(struct type type);

/* A type as one number, for the catalog and for the arguments of SQLite functions. */
int64_t type_pack(struct type type);
struct type type_unpack(int64_t packed);

#endif
