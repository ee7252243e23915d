#include "shapes.h"

#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const english[] = {
    "the",     "of",      "and",       "invoice", "payment", "pending", "regular",  "express", "deposit",
    "account", "after",   "quarterly", "final",   "refund",  "order",   "transfer", "among",   "fee",
    "branch",  "package", "interest",  "across",  "special", "settled", NULL};

static const char *const western[] = {"Müller",  "Straße", "café",      "de",     "la",     "São",   "Paulo",
                                      "año",     "für",    "garçon",    "und",    "Ålborg", "crème", "20 €",
                                      "facture", "Zürich", "pagamento", "señora", "Konto",  NULL};

static const char *const worldwide[] = {"Müller",  "café",    "Łódź",   "платёж", "счёт",     "Москва",
                                        "πληρωμή", "請求書",  "東京都", "支付",   "계좌이체", "فاتورة",
                                        "भुगतान",   "invoice", "2024",   "Việt",   "📦",        NULL};

/* As they stand between quotes. */
static const char *const awkward[] = {
    "the",       "customer",   "called",     "about",          "order",     "and", "asked",     "for", "a",
    "refund.\n", "Regards,\n", "6\"\" pipe", "\"\"urgent\"\"", "either|or", "was", "delivered", NULL};

static const struct field lineitem[] = {
    {"l_orderkey", "bigint", field_serial, .high = 4},
    {"l_partkey", "int", field_integer, .low = 1, .high = 2000000, .bad = "n/a"},
    {"l_suppkey", "int", field_integer, .low = 1, .high = 100000},
    {"l_linenumber", "int", field_integer, .low = 1, .high = 7},
    {"l_quantity", "decimal(15,2)", field_integer, .low = 1, .high = 50},
    {"l_extendedprice", "decimal(15,2)", field_cents, .low = 90000, .high = 10495000, .bad = "unknown"},
    {"l_discount", "decimal(15,2)", field_cents, .high = 10},
    {"l_tax", "decimal(15,2)", field_cents, .high = 8},
    {"l_returnflag", "char(1)", field_choice, .words = WORDS("A", "N", "R")},
    {"l_linestatus", "char(1)", field_choice, .words = WORDS("F", "O")},
    {"l_shipdate", "date", field_iso_date, .high = 6},
    {"l_commitdate", "date", field_iso_date, .high = 6},
    {"l_receiptdate", "date", field_iso_date, .high = 6, .bad = "never"},
    {"l_shipinstruct", "char(25)", field_choice,
     .words = WORDS("DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN")},
    {"l_shipmode", "char(10)", field_choice,
     .words = WORDS("REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB")},
    {"l_comment", "varchar(44)", field_sentence, .low = 16, .high = 44, .words = english},
    {0},
};

static const struct field transactions[] = {
    {"TX_ID", "bigint", field_yearly_serial, .low = 1},
    {"ACCOUNT_ID", "int", field_integer, .low = 10000000, .high = 99999999, .bad = "4294967296"},
    {"POSTED_AT", "datetime2(6)", field_db2_timestamp, .quoted = true},
    {"VALUE_DATE", "date", field_db2_date, .bad = "20210230"},
    {"AMOUNT", "decimal(31,2)", field_db2_decimal, .low = 1, .high = 2500000, .bad = "+7.995"},
    {"BALANCE", "decimal(31,2)", field_db2_decimal, .low = 1, .high = 99999999999},
    {"CURRENCY", "char(3)", field_choice, .words = WORDS("USD", "EUR", "GBP", "CHF", "JPY"), .quoted = true,
     .bad = "EURO"},
    {"BRANCH", "smallint", field_integer, .low = 1, .high = 2500, .null_percent = 5},
    {"MEMO", "varchar(60)", field_sentence, .low = 12, .high = 60, .words = english, .null_percent = 20,
     .quoted = true},
    {0},
};

static const struct field narrow[] = {
    {"id", "bigint", field_serial, .high = 1},
    {"item", "int", field_integer, .high = 99999, .bad = "n/a"},
    {"quantity", "smallint", field_integer, .high = 99},
    {0},
};

static const struct field sparse[] = {
    {"id", "bigint", field_serial, .high = 1},
    {"quantity", "int", field_integer, .high = 999999, .null_percent = 90, .bad = "n/a"},
    {"price", "decimal(12,2)", field_cents, .high = 9999999, .null_percent = 90},
    {"label", "varchar(20)", field_sentence, .high = 20, .words = english, .null_percent = 90},
    {"due", "date", field_iso_date, .high = 6, .null_percent = 90},
    {0},
};

static const struct field floats[] = {
    {"id", "bigint", field_serial, .high = 1},
    {"measured", "float", field_fraction, .low = 15, .high = 17, .bad = "n/a"},
    {"rounded", "float", field_fraction, .low = 5, .high = 9},
    {"scientific", "float", field_scientific, .low = 15, .high = 15},
    {"single", "real", field_scientific, .low = 6, .high = 6},
    {0},
};

static const struct field unicode[] = {
    {"id", "bigint", field_serial, .high = 1, .bad = "n/a"},
    {"name", "nvarchar(40)", field_sentence, .low = 10, .high = 40, .words = western},
    {"remark", "nvarchar(200)", field_sentence, .low = 30, .high = 200, .words = worldwide},
    {0},
};

static const struct field code_page[] = {
    {"id", "bigint", field_serial, .high = 1, .bad = "n/a"},
    {"name", "varchar(40) COLLATE Latin1_General_CI_AS", field_sentence, .low = 10, .high = 40,
     .words = western},
    {"remark", "varchar(200) COLLATE Latin1_General_CI_AS", field_sentence, .low = 30, .high = 200,
     .words = western},
    {0},
};

static const struct field multiline[] = {
    {"id", "bigint", field_serial, .high = 1},
    {"subject", "varchar(60)", field_sentence, .low = 12, .high = 60, .words = english, .quoted = true},
    {"body", "varchar(500)", field_sentence, .low = 40, .high = 500, .words = awkward, .quoted = true},
    {"opened", "date", field_iso_date, .high = 6, .bad = "never"},
    {0},
};

static const struct field lobs[] = {
    {"id", "bigint", field_serial, .high = 1, .bad = "n/a"},
    {"document", "varchar(max)", field_sentence, .low = 1000000, .high = 1000000, .words = english},
    {0},
};

const struct shape shapes[] = {
    {"lineitem", "16 columns shaped like TPC-H lineitem", lineitem, .delimiter = '|'},
    {"transactions", "Db2 export without quotes: decimal(31,2), timestamps", transactions, .delimiter = '|',
     .db2_dates = true},
    {"db2-del", "the same transactions as Db2 DEL, with commas and quotes", transactions, .delimiter = ',',
     .quoted = true, .db2_dates = true},
    {"db2-ixf", "the same transactions as IXF", transactions, .delimiter = '|', .form = FORM_IXF},
    {"db2-unload", "the same transactions as a z/OS unload in EBCDIC", transactions, .delimiter = '|',
     .form = FORM_UNLOAD},
    {"lineitem-ixf", "lineitem as IXF", lineitem, .delimiter = '|', .form = FORM_IXF},
    {"lineitem-zos", "lineitem as a z/OS unload in EBCDIC", lineitem, .delimiter = '|', .form = FORM_UNLOAD},
    {"narrow", "3 integer columns", narrow, .delimiter = '|'},
    {"sparse", "300 columns, 90% NULL", sparse, .columns = 300, .delimiter = '|'},
    {"floats", "12 float and real columns of 5 to 17 digits", floats, .columns = 13, .delimiter = '|'},
    {"unicode", "non-ASCII text into nvarchar", unicode, .delimiter = '|'},
    {"code-page", "non-ASCII text into code page 1252", code_page, .delimiter = '|'},
    {"multiline", "quoted text that holds line breaks, quotes and pipes", multiline, .delimiter = '|',
     .quoted = true},
    {"lobs", "1 MB values into varchar(max)", lobs, .delimiter = '|'},
    {"small-files", "lineitem in 10,000 files", lineitem, .delimiter = '|', .files = 10000},
    {"bad-rows", "lineitem with 1% bad rows", lineitem, .delimiter = '|', .bad_every = 100},
    {0},
};

const struct shape *shape_find(const char *name)
{
    for (const struct shape *shape = shapes; shape->name; shape++) {
        if (strcmp(shape->name, name) == 0)
            return shape;
    }
    return NULL;
}

size_t shape_column_count(const struct shape *shape)
{
    size_t count = 0;

    while (shape->fields[count].name)
        count++;
    return shape->columns ? shape->columns : count;
}

const struct field *shape_field_after(const struct shape *shape, const struct field *field)
{
    return field[1].name ? field + 1 : shape->fields + 1;
}
