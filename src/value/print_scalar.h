/* The printers of values whose text is short. */
#ifndef PARBCP_VALUE_PRINT_SCALAR_H
#define PARBCP_VALUE_PRINT_SCALAR_H

#include "value/wire.h"

#define PRINT_MOST_BYTES 64

/* `value` has a size that its type allows, and `out` room for PRINT_MOST_BYTES and SLICE_PADDING more.
 * Returns the end of the text, or NULL if the bytes are out of the type's range. */
typedef uint8_t *scalar_printer(const struct column *column, struct slice value, uint8_t *out);

scalar_printer print_integer;
scalar_printer print_money;
scalar_printer print_decimal;
scalar_printer print_floating;
scalar_printer print_date;
scalar_printer print_moment;

/* The column's printer, for a caller that prints many values of the right size. NULL for strings. */
scalar_printer *print_scalar_for(const struct column *column);

/* Writes exactly `count` digits, with zeros in front. */
static inline uint8_t *print_digits(uint64_t number, size_t count, uint8_t *out)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    size_t left = count;

    for (; left >= 2; left -= 2, number /= 100)
        memcpy(out + left - 2, pairs + number % 100 * 2, 2);
    if (left > 0)
        out[0] = (uint8_t)('0' + number % 10);
    return out + count;
}

#endif
