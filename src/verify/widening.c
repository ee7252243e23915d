#include "verify/widening.h"

#include "base/memory.h"
#include "format/settings.h"
#include "value/exact.h"
#include "value/moment.h"

#define MOST_LIMITED_BYTES 8000

struct widening {
    const struct column *original;
    struct column column;
    struct settings settings;
    struct converter converter;
    bool widened;
    bool hopeless;
    size_t least_bytes; /* that the values need, and those that fitted before */
    struct buffer text;
    struct buffer wire;
};

/* A step to another type. A precision of 0 leaves precision and scale as they are. */
static const struct step {
    enum value_status fault;
    enum sql_type from;
    enum sql_type to;
    unsigned precision;
    unsigned scale;
} steps[] = {
    {VALUE_OUT_OF_RANGE, SQL_BIT, SQL_TINYINT, 0, 0},
    {VALUE_NOT_A_BIT, SQL_BIT, SQL_TINYINT, 0, 0},
    {VALUE_OUT_OF_RANGE, SQL_TINYINT, SQL_SMALLINT, 0, 0},
    {VALUE_OUT_OF_RANGE, SQL_SMALLINT, SQL_INT, 0, 0},
    {VALUE_OUT_OF_RANGE, SQL_INT, SQL_BIGINT, 0, 0},
    {VALUE_OUT_OF_RANGE, SQL_BIGINT, SQL_DECIMAL, 19, 0},
    {VALUE_OUT_OF_RANGE, SQL_SMALLMONEY, SQL_MONEY, 0, 0},
    {VALUE_OUT_OF_RANGE, SQL_MONEY, SQL_DECIMAL, 19, 4},
    {VALUE_TOO_PRECISE, SQL_BIT, SQL_DECIMAL, 1, 0},
    {VALUE_TOO_PRECISE, SQL_TINYINT, SQL_DECIMAL, 3, 0},
    {VALUE_TOO_PRECISE, SQL_SMALLINT, SQL_DECIMAL, 5, 0},
    {VALUE_TOO_PRECISE, SQL_INT, SQL_DECIMAL, 10, 0},
    {VALUE_TOO_PRECISE, SQL_BIGINT, SQL_DECIMAL, 19, 0},
    {VALUE_TOO_PRECISE, SQL_SMALLMONEY, SQL_DECIMAL, 10, 4},
    {VALUE_TOO_PRECISE, SQL_MONEY, SQL_DECIMAL, 19, 4},
    {VALUE_OUT_OF_RANGE, SQL_REAL, SQL_FLOAT, 0, 0},
    {VALUE_TOO_SMALL, SQL_REAL, SQL_FLOAT, 0, 0},
    {VALUE_LOSES_TIME, SQL_DATE, SQL_DATETIME2, 19, 0},
    {VALUE_LOSES_OFFSET, SQL_DATE, SQL_DATETIME2, 19, 0},
    {VALUE_OUT_OF_RANGE, SQL_SMALLDATETIME, SQL_DATETIME2, 19, 0},
    {VALUE_LOSES_SECONDS, SQL_SMALLDATETIME, SQL_DATETIME2, 19, 0},
    {VALUE_TOO_PRECISE, SQL_SMALLDATETIME, SQL_DATETIME2, 19, 0},
    {VALUE_LOSES_OFFSET, SQL_SMALLDATETIME, SQL_DATETIME2, 19, 0},
    {VALUE_OUT_OF_RANGE, SQL_DATETIME, SQL_DATETIME2, 23, 3},
    {VALUE_TOO_PRECISE, SQL_DATETIME, SQL_DATETIME2, 23, 3},
    {VALUE_LOSES_OFFSET, SQL_DATETIME, SQL_DATETIME2, 23, 3},
    {VALUE_LOSES_OFFSET, SQL_DATETIME2, SQL_DATETIMEOFFSET, 0, 0},
    {VALUE_TOO_LONG, SQL_CHAR, SQL_VARCHAR, 0, 0},
    {VALUE_TOO_LONG, SQL_NCHAR, SQL_NVARCHAR, 0, 0},
    {VALUE_TOO_LONG, SQL_BINARY, SQL_VARBINARY, 0, 0},
    {VALUE_TOO_LONG, SQL_VARIANT, SQL_NVARCHAR, 0, 0},
    {VALUE_NOT_IN_CODE_PAGE, SQL_CHAR, SQL_NVARCHAR, 0, 0},
    {VALUE_NOT_IN_CODE_PAGE, SQL_VARCHAR, SQL_NVARCHAR, 0, 0},
    {VALUE_NOT_IN_CODE_PAGE, SQL_TEXT, SQL_NVARCHAR, 0, 0},
};

static bool change_type(struct widening *widening, enum value_status fault)
{
    struct column *column = &widening->column;

    for (const struct step *step = steps; step < steps + COUNT_OF(steps); step++) {
        if (step->from != column->type || step->fault != fault)
            continue;
        column->type = step->to;
        if (step->precision > 0) {
            column->precision = step->precision;
            column->scale = step->scale;
        }
        if (fault == VALUE_NOT_IN_CODE_PAGE) {
            column->max_bytes = COLUMN_UNLIMITED;
            widening->least_bytes *= sizeof(uint16_t);
        }
        return true;
    }
    return false;
}

/* Lengths go straight to (max), and come down to what is needed when the type is spelled. */
static bool grow_type(struct column *column, enum value_status fault)
{
    bool is_decimal = column->type == SQL_DECIMAL || column->type == SQL_NUMERIC;

    if (fault == VALUE_NULL_NOT_ALLOWED && !column->nullable) {
        column->nullable = true;
        return true;
    }
    if (fault == VALUE_TOO_LONG && column->max_bytes != COLUMN_UNLIMITED) {
        column->max_bytes = COLUMN_UNLIMITED;
        return true;
    }
    column->scale += fault == VALUE_TOO_PRECISE;
    if (is_decimal && (fault == VALUE_TOO_PRECISE || fault == VALUE_OUT_OF_RANGE))
        return ++column->precision <= EXACT_MOST_DIGITS;
    return fault == VALUE_TOO_PRECISE && column->scale <= MOMENT_MOST_SCALE;
}

static void reopen(struct widening *widening)
{
    struct error ignored;

    widening->hopeless =
        !converter_open(&widening->converter, &widening->column, &widening->settings.values, &ignored);
}

struct widening *widening_new(const struct column *column, const struct format_options *options)
{
    struct widening *widening = memory_zeroed(1, sizeof *widening);
    struct error ignored;

    widening->original = column;
    widening->column = *column;
    widening->least_bytes =
        column->max_bytes == COLUMN_UNLIMITED ? MOST_LIMITED_BYTES + 1 : column->max_bytes;
    widening->hopeless = !settings_read(&widening->settings, options, &ignored);
    if (!widening->hopeless)
        reopen(widening);
    return widening;
}

void widening_free(struct widening *widening)
{
    if (!widening)
        return;
    converter_close(&widening->converter);
    settings_free(&widening->settings);
    buffer_free(&widening->text);
    buffer_free(&widening->wire);
    free(widening);
}

static enum value_status try_text(struct widening *widening)
{
    const struct converter *converter = &widening->converter;
    uint8_t *out = buffer_reserve(&widening->wire, converter_bound(converter, widening->text.size));
    struct encoded encoded = converter->encode(converter, buffer_slice(&widening->text), out);
    struct buffer spill = {0};
    struct cell cell;

    if (!value_is_fault(encoded.status) &&
        wire_read_cell(converter->layout, &(struct slice){out, (size_t)(encoded.end - out)}, &cell, &spill) &&
        cell.bytes.size > widening->least_bytes)
        widening->least_bytes = cell.bytes.size;
    buffer_free(&spill);
    return encoded.status;
}

void widening_add(struct widening *widening, struct slice text)
{
    enum value_status fault;

    widening->text.size = 0;
    buffer_reserve(&widening->text, text.size);
    buffer_append(&widening->text, text.data, text.size);
    while (!widening->hopeless && value_is_fault(fault = try_text(widening))) {
        converter_close(&widening->converter);
        widening->widened = true;
        widening->hopeless = !change_type(widening, fault) && !grow_type(&widening->column, fault);
        if (!widening->hopeless)
            reopen(widening);
    }
}

bool widening_append_type(const struct widening *widening, struct buffer *out)
{
    struct column column = widening->column;

    if (widening->hopeless || !widening->widened)
        return false;
    if (column.max_bytes == COLUMN_UNLIMITED && widening->least_bytes <= MOST_LIMITED_BYTES)
        column.max_bytes = (int)widening->least_bytes;
    column_append_type(out, &column);
    if (column.nullable && !widening->original->nullable)
        buffer_append_text(out, " NULL");
    return true;
}
