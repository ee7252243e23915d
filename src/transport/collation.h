/* The five bytes by which TDS names a collation ([MS-TDS] 2.2.5.1.2). */
#ifndef PARBCP_TRANSPORT_COLLATION_H
#define PARBCP_TRANSPORT_COLLATION_H

#include "value/column.h"

/* The code page of char, varchar and text values. */
unsigned collation_code_page(const uint8_t collation[COLLATION_SIZE]);

#endif
