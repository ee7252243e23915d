/* Any bytes as the records of an unload, under a sound card that the first few choose. */
#include "card_text.h"

#define CHOICES (CARD_CHOICES + 1 + 2 * TYPED_COLUMNS)

static const char *const types[] = {
    "CHAR(3)",
    "VARCHAR",
    "VARCHAR(5)",
    "CLOB",
    "GRAPHIC(2)",
    "GRAPHIC EXTERNAL(1)",
    "VARGRAPHIC",
    "BINARY(2)",
    "SMALLINT",
    "BIGINT",
    "DECIMAL(5,2)",
    "DECIMAL(31,0)",
    "DECIMAL ZONED(4,1)",
    "DECIMAL EXTERNAL(4,2)",
    "FLOAT(21)",
    "FLOAT(53)",
    "FLOAT(IEEE)",
    "DECFLOAT(16)",
    "DECFLOAT(34)",
    "DATE EXTERNAL",
    "VARCHAR CLOBF",
    "CHAR(2) STRIP TRAILING",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const starts[] = {
        "CCSID(37,0,300) INTO TABLE T", "UNICODE INTO TABLE T",
        "CCSID(1027,939,300) FORMAT SPANNED YES INTO TABLE T",
        "UNICODE INTO TABLE U WHEN(1)=X'01' (X CHAR(1)) INTO TABLE T WHEN(1)=X'00'"};
    static const char *const positions[] = {"*", "*", "*", "2", "9"};
    static const char *const conditions[] = {"", "NULLIF(1)=X'FF'", "NULLIF(3:12)=' '"};
    struct buffer card = {0};

    if (size < CHOICES)
        return 0;
    buffer_printf(&card, "LOAD DATA %s (", PICK(starts, data[CARD_CHOICES]));
    for (int i = 0; i < TYPED_COLUMNS; i++) {
        const uint8_t *choice = data + CARD_CHOICES + 1 + 2 * i;

        buffer_printf(&card, "%c POSITION(%s) %s %s%c", 'A' + i, PICK(positions, choice[1]),
                      PICK(types, choice[0]), PICK(conditions, choice[1]), i + 1 < TYPED_COLUMNS ? ',' : ')');
    }
    read_under_card(buffer_slice(&card), (struct slice){data + CHOICES, size - CHOICES}, data);
    buffer_free(&card);
    return 0;
}
