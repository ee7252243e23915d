/* A table for the binary formats' targets: columns A, B and C, of types that the input chooses. */
#ifndef PARBCP_TESTS_FUZZ_TYPED_TABLE_H
#define PARBCP_TESTS_FUZZ_TYPED_TABLE_H

#include "transcript.h"

#define TYPED_COLUMNS 3

static struct columns typed_table(const uint8_t choices[TYPED_COLUMNS])
{
    static const struct column kinds[] = {
        {.type = SQL_NVARCHAR, .max_bytes = 100},
        {.type = SQL_DECIMAL, .precision = 9, .scale = 2},
        {.type = SQL_DECIMAL, .precision = 38},
        {.type = SQL_VARCHAR, .max_bytes = COLUMN_UNLIMITED, .code_page = CODE_PAGE_UTF8},
        {.type = SQL_CHAR, .max_bytes = 4, .code_page = 1252},
        {.type = SQL_VARBINARY, .max_bytes = 8},
        {.type = SQL_XML, .max_bytes = COLUMN_UNLIMITED},
        {.type = SQL_DATETIME2, .scale = 3},
        {.type = SQL_DATE},
        {.type = SQL_INT},
        {.type = SQL_BIT},
        {.type = SQL_MONEY},
        {.type = SQL_REAL},
        {.type = SQL_FLOAT},
    };
    static char names[TYPED_COLUMNS][2] = {"A", "B", "C"};
    static struct column columns[TYPED_COLUMNS];

    for (size_t i = 0; i < TYPED_COLUMNS; i++) {
        columns[i] = PICK(kinds, choices[i]);
        columns[i].name = names[i];
        columns[i].nullable = choices[i] < 192;
    }
    return (struct columns){columns, TYPED_COLUMNS};
}

#endif
