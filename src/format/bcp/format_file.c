/* What both syntaxes of a format file mean, and the one that is not XML. */
#include "format/bcp/format_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/memory.h"
#include "base/small_file.h"
#include "base/text.h"
#include "format/bcp/native.h"
#include "format/head.h"

#define LARGEST_FILE (4 * MIB)
#define CODE_PAGE_LATIN1 1252
#define BLANKS " \t\r"

/* bcp refuses a version that is newer than itself, and no type here is newer than this one. */
#define WRITTEN_VERSION "10.0"

enum item {
    ITEM_NUMBER,
    ITEM_TYPE,
    ITEM_PREFIX_SIZE,
    ITEM_LENGTH,
    ITEM_TERMINATOR,
    ITEM_COLUMN,
    ITEM_NAME,
    ITEM_COLLATION,
    ITEM_COUNT
};

/* A name that stands twice is read as the first of its types. */
static const char *const type_names[SQL_TYPE_COUNT] = {
    [SQL_TINYINT] = "SQLTINYINT",
    [SQL_SMALLINT] = "SQLSMALLINT",
    [SQL_INT] = "SQLINT",
    [SQL_BIGINT] = "SQLBIGINT",
    [SQL_BIT] = "SQLBIT",
    [SQL_DECIMAL] = "SQLDECIMAL",
    [SQL_NUMERIC] = "SQLNUMERIC",
    [SQL_SMALLMONEY] = "SQLMONEY4",
    [SQL_MONEY] = "SQLMONEY",
    [SQL_REAL] = "SQLFLT4",
    [SQL_FLOAT] = "SQLFLT8",
    [SQL_DATE] = "SQLDATE",
    [SQL_TIME] = "SQLTIME",
    [SQL_DATETIME2] = "SQLDATETIME2",
    [SQL_DATETIMEOFFSET] = "SQLDATETIMEOFFSET",
    [SQL_SMALLDATETIME] = "SQLDATETIM4",
    [SQL_DATETIME] = "SQLDATETIME",
    [SQL_UNIQUEIDENTIFIER] = "SQLUNIQUEID",
    [SQL_BINARY] = "SQLBINARY",
    [SQL_VARBINARY] = "SQLVARYBIN",
    [SQL_CHAR] = "SQLCHAR",
    [SQL_VARCHAR] = "SQLVARYCHAR",
    [SQL_NCHAR] = "SQLNCHAR",
    [SQL_NVARCHAR] = "SQLNVARCHAR",
    [SQL_TEXT] = "SQLTEXT",
    [SQL_NTEXT] = "SQLNTEXT",
    [SQL_IMAGE] = "SQLIMAGE",
    [SQL_XML] = "SQLNVARCHAR",
    [SQL_JSON] = "SQLVARYCHAR",
    [SQL_VARIANT] = "SQLVARIANT",
    [SQL_CLR] = "SQLUDT",
    [SQL_ROWVERSION] = "SQLBINARY",
};

const char *format_file_type_name(enum sql_type type)
{
    return type_names[type];
}

bool format_file_read_type(const char *name, enum sql_type *type, struct error *error)
{
    for (*type = 0; *type < SQL_TYPE_COUNT; (*type)++) {
        if (strcasecmp(name, type_names[*type]) == 0)
            return true;
    }
    return error_set(error, ERROR_USAGE, "\"%s\" is not a type, such as SQLCHAR, SQLNCHAR or SQLINT", name);
}

static bool read_number(const char *word, const char *what, uint64_t *number, struct error *error)
{
    char *rest = NULL;

    *number = word ? strtoull(word, &rest, 10) : 0;
    return !word || (isdigit((unsigned char)*word) && !*rest && *number <= UINT32_MAX) ||
           error_set(error, ERROR_USAGE, "%s is \"%s\", not a number", what, word);
}

/* The SQL collations spell their code page. Any other is known if a column has it. */
static unsigned page_of_collation(const char *name, const struct columns *columns)
{
    const char *spelled = strcasestr(name, "_CP");

    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i].collation && strcasecmp(columns->items[i].collation, name) == 0)
            return columns->items[i].code_page;
    }
    if (strcasestr(name, "_UTF8"))
        return CODE_PAGE_UTF8;
    if (strcasestr(name, "_CP1_") || strncasecmp(name, "Latin1_", strlen("Latin1_")) == 0)
        return CODE_PAGE_LATIN1;
    return spelled ? (unsigned)strtoul(spelled + strlen("_CP"), NULL, 10) : 0;
}

/* bcp spells a wide terminator byte by byte, as \t\0. People leave the zeros out. */
static bool read_terminator(struct file_field *field, const char *word, const struct encoding *narrow,
                            struct error *error)
{
    struct symbol *terminator = &field->terminator;
    struct encoding wide;

    if (!word || !*word)
        return true;
    if (!symbol_read(terminator, word, "the terminator", error) || !encoding_find(&wide, "utf-16le", error))
        return false;
    if (field->type == SQL_NVARCHAR && memchr(terminator->bytes, 0, terminator->size))
        terminator->encoded = true;
    return symbol_encode(terminator, field->type == SQL_NVARCHAR ? &wide : narrow) ||
           error_set(error, ERROR_USAGE, "the terminator cannot be written in the field's encoding");
}

static bool check_column(const struct file_layout *layout, size_t column, const struct columns *columns,
                         struct error *error)
{
    if (column == NO_COLUMN)
        return true;
    if (column >= columns->count)
        return error_set(error, ERROR_USAGE, "there is no column %zu, since there are only %zu", column + 1,
                         columns->count);
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->fields[i].column == column)
            return error_set(error, ERROR_USAGE, "field %zu goes to column %zu too", i + 1, column + 1);
    }
    return true;
}

bool format_file_add_field(struct file_layout *layout, struct field_words words, size_t column,
                           const struct columns *columns, struct error *error)
{
    uint64_t prefix_size;

    if (!check_column(layout, column, columns, error))
        return false;

    struct file_field *field = layout_add_field(layout);
    field->type = field_type_for(words.type);
    field->column = column;
    field->collation_page = words.collation ? page_of_collation(words.collation, columns) : 0;
    if (!read_number(words.prefix_size, "the prefix length", &prefix_size, error) ||
        !read_number(words.length, "the length", &field->length, error) ||
        !read_terminator(field, words.terminator, layout->encoding, error))
        return false;
    if (prefix_size > sizeof(uint64_t) || (prefix_size & (prefix_size - 1)))
        return error_set(error, ERROR_USAGE, "the prefix length is 0, 1, 2, 4 or 8, not %" PRIu64,
                         prefix_size);
    field->prefix_size = (unsigned)prefix_size;
    if (native_size(field->type) > 0)
        field->length = native_size(field->type);
    return true;
}

/* Cuts the next item out of the line. In quotes, \" is a quote and other escapes stay as they are. */
static char *take_item(char **line)
{
    char *item = *line + strspn(*line, BLANKS);
    char *end = item;

    if (*item != '"') {
        end += strcspn(item, BLANKS);
        *line = *end ? end + 1 : end;
        *end = '\0';
        return *item ? item : NULL;
    }
    for (*line = item + 1; **line != '"'; *end++ = *(*line)++) {
        if (!**line)
            return NULL;
        if ((*line)[0] == '\\' && (*line)[1] == '\\')
            *end++ = *(*line)++;
        else if ((*line)[0] == '\\' && (*line)[1] == '"')
            ++*line;
    }
    ++*line;
    *end = '\0';
    return item;
}

static bool read_field_line(struct file_layout *layout, char *line, const struct columns *columns,
                            struct error *error)
{
    char *items[ITEM_COUNT] = {0};
    uint64_t number;
    uint64_t column;
    enum sql_type type;

    for (size_t i = 0; i < ITEM_COUNT && (items[i] = take_item(&line)); i++)
        continue;
    if (!items[ITEM_NAME])
        return error_set(error, ERROR_USAGE,
                         "a field needs its number, type, prefix length, length, \"terminator\", column "
                         "number, column name and collation");
    if (!read_number(items[ITEM_NUMBER], "the field's number", &number, error) ||
        !format_file_read_type(items[ITEM_TYPE], &type, error) ||
        !read_number(items[ITEM_COLUMN], "the column's number", &column, error))
        return false;
    if (number != layout->count + 1)
        return error_set(error, ERROR_USAGE, "this is field %zu, not %" PRIu64, layout->count + 1, number);

    struct field_words words = {type, items[ITEM_PREFIX_SIZE], items[ITEM_LENGTH], items[ITEM_TERMINATOR],
                                items[ITEM_COLLATION]};
    return format_file_add_field(layout, words, column > 0 ? column - 1 : NO_COLUMN, columns, error);
}

static bool read_version(const char *word, struct error *error)
{
    return word[strspn(word, "0123456789.")] == '\0' ||
           error_set(error, ERROR_USAGE, "a format file begins with a version, such as 14.0, or is XML");
}

static bool read_lines(struct file_layout *layout, char *text, const struct columns *columns,
                       struct error *error)
{
    uint64_t count = 0;
    size_t filled = 0;

    for (size_t number = 1; text; number++) {
        char *line = strsep(&text, "\n");

        if (line[strspn(line, BLANKS "\x1A")] == '\0')
            continue;

        char *word = ++filled <= 2 ? take_item(&line) : NULL;
        bool read = filled == 1   ? read_version(word ? word : "\"", error)
                    : filled == 2 ? read_number(word, "the number of fields", &count, error)
                                  : read_field_line(layout, line, columns, error);
        if (!read)
            return error_prefix(error, "line %zu: ", number);
    }
    return count == layout->count ||
           error_set(error, ERROR_USAGE, "it announces %" PRIu64 " fields and describes %zu", count,
                     layout->count);
}

static bool read_either(struct file_layout *layout, struct slice content, const struct columns *columns,
                        struct error *error)
{
    if (content.size == 0)
        return error_set(error, ERROR_USAGE, "it is empty");

    struct slice bytes = slice_after(content, head_mark_size(content));
    struct buffer text = {0};
    bool read;

    if (!slice_starts_with(content, slice_of("\xFF\xFE")) || !text_append_utf8(&text, bytes))
        buffer_append(&text, bytes.data, bytes.size);

    char *whole = buffer_take_text(&text);
    if (whole[strspn(whole, BLANKS "\n")] == '<')
        read = format_file_read_xml(layout, content, columns, error);
    else
        read = read_lines(layout, whole, columns, error);
    free(whole);
    return read && (layout->count > 0 || error_set(error, ERROR_USAGE, "it describes no field"));
}

bool format_file_read(struct file_layout *layout, const char *path, const struct columns *columns,
                      struct error *error)
{
    struct buffer content = {0};
    bool read = small_file_read(path, LARGEST_FILE, &content, error) &&
                read_either(layout, buffer_slice(&content), columns, error);

    buffer_free(&content);
    if (!read)
        error->kind = ERROR_USAGE;
    return read || error_prefix(error, "the format file %s: ", path);
}

void format_file_append_terminator(struct buffer *out, const struct symbol *terminator)
{
    static const char *const escapes[UINT8_MAX + 1] = {
        ['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r", ['\0'] = "\\0", ['\\'] = "\\\\",
    };
    bool plain = true;

    for (size_t i = 0; i < terminator->size; i++)
        plain &=
            escapes[terminator->bytes[i]] || (isascii(terminator->bytes[i]) && isprint(terminator->bytes[i]));
    buffer_append_text(out, plain ? "" : "0x");
    for (size_t i = 0; i < terminator->size; i++) {
        uint8_t byte = terminator->bytes[i];

        if (plain && escapes[byte])
            buffer_append_text(out, escapes[byte]);
        else
            buffer_printf(out, plain ? "%c" : "%02X", byte);
    }
}

static void append_quoted_terminator(struct buffer *out, const struct symbol *terminator)
{
    struct buffer spelled = {0};

    format_file_append_terminator(&spelled, terminator);
    buffer_append_byte(out, '"');
    for (const char *at = buffer_text(&spelled); *at; at++)
        buffer_printf(out, "%s%c", *at == '"' ? "\\" : "", *at);
    buffer_append_byte(out, '"');
    buffer_free(&spelled);
}

void format_file_write_lines(const struct file_layout *layout, const struct columns *columns,
                             struct buffer *out)
{
    buffer_printf(out, WRITTEN_VERSION "\n%zu\n", layout->count);
    for (size_t i = 0; i < layout->count; i++) {
        const struct file_field *field = &layout->fields[i];
        const struct column *column = &columns->items[i];
        enum sql_type type = field->type == SQL_VARCHAR     ? SQL_CHAR
                             : field->type == SQL_NVARCHAR  ? SQL_NCHAR
                             : field->type == SQL_VARBINARY ? SQL_BINARY
                                                            : field->type;

        buffer_printf(out, "%-7zu %-19s %-7u %-7" PRIu64 " ", i + 1, type_names[type], field->prefix_size,
                      field->length);
        append_quoted_terminator(out, &field->terminator);
        buffer_printf(out, "   %-5zu ", i + 1);
        for (const char *at = column->name; *at; at++)
            buffer_append_byte(out, (uint8_t)*at <= ' ' || *at == '"' ? '~' : (uint8_t)*at);
        buffer_printf(out, "   %s\n", column->collation && field_is_text(field) ? column->collation : "\"\"");
    }
}
