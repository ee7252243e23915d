/* The five bytes by which TDS names a collation ([MS-TDS] 2.2.5.1.2). */
#ifndef PARBCP_VALUE_COLLATION_H
#define PARBCP_VALUE_COLLATION_H

#include "value/column.h"

static inline bool collation_sets_code_page(enum sql_type type)
{
    return type == SQL_CHAR || type == SQL_VARCHAR || type == SQL_TEXT;
}

unsigned collation_code_page(const uint8_t collation[COLLATION_SIZE]);

#endif
