#include "value/collation.h"

#include "base/bytes.h"

#define UTF8_FLAG (1U << 26)
#define LOCALE_MASK 0xFFFF
#define LANGUAGE_MASK 0x3FF
#define CODE_PAGE_WESTERN 1252

/* SQL collations are known by their sort order. */
static const struct {
    uint8_t first;
    uint8_t last;
    uint16_t code_page;
} sort_orders[] = {
    {30, 35, 437},    {40, 49, 850},    {55, 62, 850},    {80, 98, 1250},   {104, 108, 1251},
    {112, 124, 1253}, {128, 130, 1254}, {136, 138, 1255}, {144, 146, 1256}, {152, 160, 1257},
    {192, 193, 932},  {194, 195, 949},  {196, 197, 950},  {198, 199, 936},  {200, 200, 932},
    {201, 201, 949},  {202, 202, 950},  {203, 203, 936},  {204, 206, 874},
};

/* Windows collations are known by their locale. An entry up to LANGUAGE_MASK is a whole language; a larger
 * one is a locale that differs from its language, by its script. */
static const struct {
    uint16_t code_page;
    uint16_t locales[20];
} code_pages[] = {
    {874, {0x1E}},
    {932, {0x11}},
    {936, {0x04}},
    {949, {0x12}},
    {950, {0x0404, 0x0C04, 0x1404}},
    {1250, {0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24, 0x42}},
    {1251,
     {0x02, 0x19, 0x22, 0x23, 0x28, 0x2F, 0x3F, 0x40, 0x44, 0x50, 0x6D, 0x85, 0x082C, 0x0843, 0x0C1A, 0x1C1A,
      0x201A}},
    {1253, {0x08}},
    {1254, {0x1F, 0x2C, 0x43}},
    {1255, {0x0D}},
    {1256, {0x01, 0x20, 0x29, 0x80, 0x8C}},
    {1257, {0x25, 0x26, 0x27}},
    {1258, {0x2A}},
};

static unsigned code_page_listing(unsigned locale)
{
    for (size_t i = 0; i < COUNT_OF(code_pages); i++)
        for (const uint16_t *listed = code_pages[i].locales; *listed; listed++)
            if (*listed == locale)
                return code_pages[i].code_page;
    return 0;
}

unsigned collation_code_page(const uint8_t collation[COLLATION_SIZE])
{
    unsigned info = (unsigned)bytes_load(collation, 4);
    unsigned sort_order = collation[4];
    unsigned found = 0;

    if (info & UTF8_FLAG)
        return CODE_PAGE_UTF8;
    for (size_t i = 0; i < COUNT_OF(sort_orders); i++)
        if (sort_order >= sort_orders[i].first && sort_order <= sort_orders[i].last)
            found = sort_orders[i].code_page;
    if (sort_order == 0)
        found = code_page_listing(info & LOCALE_MASK);
    if (sort_order == 0 && !found)
        found = code_page_listing(info & LANGUAGE_MASK);
    return found ? found : CODE_PAGE_WESTERN;
}
