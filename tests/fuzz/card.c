/* Any text as a LOAD statement. Unless the input says otherwise, its high bytes stand for whole phrases. */
#include "card_text.h"
#include "format/db2/definition.h"

static const char *const phrases[] = {
    "LOAD DATA ",
    "LOAD DATA INTO TABLE T (A ",
    " INTO TABLE T ",
    " INTO TABLE \"S\".U ",
    " WHEN(1:2)=X'0003' ",
    " WHEN(A='a') ",
    " IGNOREFIELDS YES ",
    " CCSID(37,939,300) ",
    " UNICODE ",
    " FORMAT SPANNED YES ",
    " FLOAT(IEEE) ",
    ",B ",
    ",C ",
    ",DSN_NULL_IND_1 ",
    " POSITION(*) ",
    " POSITION(3) ",
    " POSITION(5:12) ",
    " POSITION(",
    " NULLIF(1)=X'FF' ",
    " NULLIF(B)='?' ",
    " CHAR(4)",
    " CHAR ",
    " VARCHAR ",
    " CLOB ",
    " CLOBF ",
    " GRAPHIC ",
    " VARGRAPHIC ",
    " BINARY ",
    " SMALLINT ",
    " INTEGER ",
    " DECIMAL ",
    " ZONED ",
    " EXTERNAL ",
    " DECFLOAT ",
    " FLOAT ",
    " DATE ",
    " TIMESTAMP ",
    " WITH TIME ZONE ",
    " MIXED ",
    " VARYING ",
    "(5,2)",
    ")",
    "LOAD FROM f OF ASC ",
    " MODIFIED BY RECLEN=9 ",
    " NULLINDCHAR=x ",
    " METHOD L (1 2, 3 4, 5 9) ",
    " NULL INDICATORS (0,1,7) ",
    " INSERT INTO T ",
    "(A,B,C)",
    "                                    ",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer card = {0};
    struct buffer definition = {0};
    struct error error;

    if (size <= CARD_CHOICES + 1)
        return 0;
    buffer_append_text(&card, data[CARD_CHOICES] < 128 ? "LOAD DATA INTO TABLE T (A CHAR(2)" : "");
    for (size_t i = CARD_CHOICES + 1; i < size; i++) {
        if (data[i] > INT8_MAX && data[CARD_CHOICES] < 224)
            buffer_append_text(&card, PICK(phrases, data[i]));
        else
            buffer_append_byte(&card, data[i]);
    }
    buffer_append_text(&card, data[CARD_CHOICES] < 128 ? ")" : "");

    struct slice text = padded_copy(card.data, card.size);
    if (db2_define_tables(text, NULL, &definition, &error))
        require(slice_starts_with(buffer_slice(&definition), slice_of("CREATE TABLE [")));
    read_under_card(text, (struct slice){data, size}, data);
    free((void *)text.data);
    buffer_free(&definition);
    buffer_free(&card);
    return 0;
}
