/* The records that describe an IXF file's columns. */
#include "base/memory.h"
#include "format/db2/ixf.h"
#include "format/db2/numbers.h"
#include "format/decoder.h"

#define NULL_INDICATOR "\xFF\xFF"
#define LONGEST_FRACTION 12

/* Where things stand in the records, counted from their first byte. */
struct item {
    size_t offset;
    size_t size;
};

static const struct item header_single_page = {45, 5}, header_double_page = {50, 5};
static const struct item name_length = {7, 3}, name_text = {10, 256}; /* of a table or a column */
static const struct item table_conventions = {537, 8}, table_column_count = {545, 5};
static const struct item column_nullable = {266, 1}, column_type = {272, 3}, column_single_page = {275, 5},
                         column_double_page = {280, 5}, column_length = {285, 5}, column_record = {290, 3},
                         column_position = {293, 6}, column_lob_size = {329, 20};

static const struct ixf_type {
    unsigned code;
    enum db2_type type;
    uint8_t size; /* 0 where the column record gives it */
    uint8_t length_size;
    enum db2_storage storage;
} types[] = {
    {500, DB2_INTEGER, 2, 0, DB2_INLINE},      {496, DB2_INTEGER, 4, 0, DB2_INLINE},
    {492, DB2_INTEGER, 8, 0, DB2_INLINE},      {484, DB2_PACKED, 0, 0, DB2_INLINE},
    {480, DB2_FLOAT, 0, 0, DB2_INLINE},        {996, DB2_DECFLOAT, 0, 0, DB2_INLINE},
    {452, DB2_CHARACTER, 0, 0, DB2_INLINE},    {448, DB2_CHARACTER, 0, 2, DB2_INLINE},
    {456, DB2_CHARACTER, 0, 2, DB2_INLINE},    {408, DB2_CHARACTER, 0, 4, DB2_INLINE},
    {964, DB2_CHARACTER, 0, 0, DB2_SPECIFIER}, {920, DB2_CHARACTER, 0, 0, DB2_FILE_REFERENCE},
    {468, DB2_GRAPHIC, 0, 0, DB2_INLINE},      {464, DB2_GRAPHIC, 0, 2, DB2_INLINE},
    {472, DB2_GRAPHIC, 0, 2, DB2_INLINE},      {412, DB2_GRAPHIC, 0, 4, DB2_INLINE},
    {968, DB2_GRAPHIC, 0, 0, DB2_SPECIFIER},   {924, DB2_GRAPHIC, 0, 0, DB2_FILE_REFERENCE},
    {912, DB2_BITS, 0, 0, DB2_INLINE},         {908, DB2_BITS, 0, 2, DB2_INLINE},
    {404, DB2_BITS, 0, 4, DB2_INLINE},         {960, DB2_BITS, 0, 0, DB2_SPECIFIER},
    {916, DB2_BITS, 0, 0, DB2_FILE_REFERENCE}, {988, DB2_XML, 0, 2, DB2_SPECIFIER},
    {384, DB2_DATE, 10, 0, DB2_INLINE},        {388, DB2_TIME, 8, 0, DB2_INLINE},
    {392, DB2_TIMESTAMP, 0, 0, DB2_INLINE},
};

struct reading {
    struct ixf_header *header;
    struct slice rest;
    const struct encoding *given;
    struct encoding encoding; /* of the file as a whole */
    unsigned double_page;
    struct decoder names;
};

bool ixf_is_recognised(struct slice head)
{
    return head.size > IXF_TYPE_OFFSET && ixf_record_size(head.data) > 0 &&
           slice_starts_with(slice_after(head, IXF_TYPE_OFFSET), slice_of("HIXF"));
}

/* DB2_UNKNOWN if the item is blank, is not a number or lies past the record's end. */
static int64_t number_at(struct slice record, struct item item)
{
    int64_t number = DB2_UNKNOWN;

    for (size_t at = item.offset; at < item.offset + item.size; at++) {
        if (at >= record.size || number > INT64_MAX / 100)
            return DB2_UNKNOWN;
        if (digits_include(record.data[at]))
            number = (number < 0 ? 0 : number * 10) + (record.data[at] - '0');
        else if (record.data[at] != ' ')
            return DB2_UNKNOWN;
    }
    return number;
}

static unsigned page_at(struct slice record, struct item item)
{
    int64_t page = number_at(record, item);

    return page < 0 ? 0 : (unsigned)page;
}

/* Takes the next record that is not an application's. It must have the `type`, and reach through `last`. */
static bool take_record(struct reading *reading, uint8_t type, struct item last, struct slice *record,
                        struct error *error)
{
    do {
        *record = (struct slice){reading->rest.data, ixf_record_size(reading->rest.data)};
        if (reading->rest.size <= IXF_TYPE_OFFSET || record->size > reading->rest.size)
            return error_set(error, ERROR_FAILED,
                             "the IXF file is cut off among the records that describe its columns; copy or "
                             "export it again");
        reading->rest = slice_after(reading->rest, record->size);
    } while (record->size > 0 && record->data[IXF_TYPE_OFFSET] == 'A');
    return (record->size >= last.offset + last.size && record->data[IXF_TYPE_OFFSET] == type) ||
           error_set(error, ERROR_FAILED,
                     "the IXF file lacks a whole %c record where one is due; was it copied in text mode?",
                     type);
}

static char *name_in(struct reading *reading, struct slice record)
{
    int64_t size = number_at(record, name_length);
    struct slice name = {record.data + name_text.offset,
                         size >= 0 && (size_t)size < name_text.size ? (size_t)size : name_text.size};

    decoder_convert(&reading->names, &name);
    return db2_name_of(name);
}

/* Returns false if the type cannot have this length. */
static bool read_size(struct db2_field *field, int64_t length)
{
    switch (field->type) {
    case DB2_PACKED:
        field->precision = (int)(length / 100);
        field->scale = (int)(length % 100);
        field->size = (uint32_t)field->precision / 2 + 1;
        return field->precision > 0 && field->precision <= DB2_MOST_DIGITS &&
               field->scale <= field->precision;
    case DB2_FLOAT:
        field->size = (uint32_t)length;
        return length == sizeof(float) || length == sizeof(double);
    case DB2_DECFLOAT:
        /* 16 may be the digits of the short form or the bytes of the long one. The room in the row decides.
         */
        field->open_ended = length == DB2_SHORT_DECFLOAT_DIGITS;
        field->size = length == sizeof(uint64_t) ? sizeof(uint64_t) : sizeof(uint128);
        return length == sizeof(uint64_t) || field->open_ended || length == DB2_LONG_DECFLOAT_DIGITS;
    case DB2_TIMESTAMP:
        field->scale = length < 0 ? DB2_USUAL_FRACTION : (int)length;
        field->size = (uint32_t)(DB2_TIMESTAMP_SIZE + (field->scale > 0) + field->scale);
        return field->scale <= LONGEST_FRACTION;
    default:
        field->unit_shift = field->type == DB2_GRAPHIC && field->storage == DB2_INLINE;
        field->open_ended = field->storage != DB2_INLINE && field->length_size == 0;
        field->size = length > 0 && field->storage == DB2_INLINE ? (uint32_t)length << field->unit_shift
                                                                 : DB2_UNBOUNDED;
        return length > 0 || field->length_size > 0 || field->open_ended;
    }
}

static bool read_encoding(const struct reading *reading, struct db2_field *field, struct slice record,
                          struct error *error)
{
    unsigned single = page_at(record, column_single_page);
    unsigned double_byte = page_at(record, column_double_page);

    field->encoding = reading->encoding;
    if (field->type == DB2_GRAPHIC) {
        double_byte = double_byte ? double_byte : reading->double_page;
        return db2_find_encoding(&field->encoding, 0, double_byte ? double_byte : DB2_UTF16_PAGE, error);
    }
    /* Dates and times are ASCII in any file. */
    if (field->type != DB2_CHARACTER)
        return field->type == DB2_BITS || encoding_find(&field->encoding, NULL, error);
    if (single == 0 && double_byte == 0)
        field->type = DB2_BITS;
    return reading->given || field->type == DB2_BITS || single == reading->header->code_page ||
           db2_find_encoding(&field->encoding, single, double_byte, error);
}

static bool read_place(struct db2_layout *layout, struct db2_field *field, struct slice record)
{
    int64_t number = number_at(record, column_record);
    int64_t position = number_at(record, column_position);

    if (number < 1 || position < 1)
        return false;
    field->place = (struct db2_place){(uint32_t)number - 1, (uint32_t)position - 1};
    if ((size_t)number > layout->part_count)
        layout->part_count = (size_t)number;
    if (record.data[column_nullable.offset] == 'Y') {
        field->null = db2_test_of(field->place, slice_of(NULL_INDICATOR));
        field->strict_flag = true;
        field->place.offset += field->null.size;
    }
    return true;
}

/* A field with no length of its own cannot reach into the next one. */
static void close_open_end(struct db2_field *field, const struct db2_field *next)
{
    uint32_t end = next->place.offset - next->null.size;

    if (field->open_ended && field->place.part == next->place.part && end > field->place.offset &&
        end - field->place.offset < field->size)
        field->size = end - field->place.offset;
}

static bool read_column(struct reading *reading, struct slice record, struct error *error)
{
    struct db2_layout *layout = &reading->header->layout;
    struct db2_field *field = db2_layout_add(layout);
    int64_t code = number_at(record, column_type);
    int64_t length = number_at(record, column_length);
    const struct ixf_type *type = types;

    field->name = name_in(reading, record);
    while (type < types + COUNT_OF(types) && type->code != code)
        type++;
    if (type == types + COUNT_OF(types))
        return error_set(
            error, ERROR_FAILED,
            "column %s has the IXF type %d, which parbcp does not know; export it cast to another",
            field->name, (int)code);
    field->type = type->type;
    field->size = type->size;
    field->length_size = type->length_size;
    field->storage = type->storage;
    field->large = type->length_size == sizeof(uint32_t) || type->storage != DB2_INLINE;
    if ((field->size == 0 && !read_size(field, length)) || !read_place(layout, field, record))
        return error_set(error, ERROR_FAILED, "the IXF file gives column %s an impossible length or position",
                         field->name);
    if (layout->count > 1)
        close_open_end(field - 1, field);
    if (field->large && field->storage == DB2_INLINE && number_at(record, column_lob_size) > field->size)
        reading->header->may_cut_lobs = true;
    return read_encoding(reading, field, record, error) || error_prefix(error, "column %s: ", field->name);
}

static bool read_table(struct reading *reading, struct error *error)
{
    struct slice record;

    if (!take_record(reading, 'T', table_column_count, &record, error))
        return false;

    int64_t count = number_at(record, table_column_count);
    reading->header->layout.table = name_in(reading, record);
    if (count < 1 || memcmp(record.data + table_conventions.offset, "CMPC", strlen("CMPC")) != 0)
        return error_set(error, ERROR_FAILED, "the IXF file has no columns, or is not in the PC form");
    while (count-- > 0) {
        if (!take_record(reading, 'C', column_position, &record, error) ||
            !read_column(reading, record, error))
            return false;
    }
    return true;
}

bool ixf_header_read(struct ixf_header *header, struct slice head, const struct encoding *encoding,
                     struct error *error)
{
    struct reading reading = {header, head, .given = encoding};
    struct slice record;

    *header = (struct ixf_header){0};
    if (!take_record(&reading, 'H', header_double_page, &record, error))
        return false;
    header->code_page = page_at(record, header_single_page);
    reading.double_page = page_at(record, header_double_page);
    if (encoding)
        reading.encoding = *encoding;
    else if (!db2_find_encoding(&reading.encoding, header->code_page ? header->code_page : DB2_UTF8_PAGE,
                                reading.double_page, error))
        return error_append(error, "; --encoding takes the place of the IXF file's own");
    decoder_open(&reading.names, &reading.encoding);

    bool read = read_table(&reading, error);
    decoder_close(&reading.names);
    header->size = head.size - reading.rest.size;
    return read;
}
