#include "support/ixf_file.h"

#include "base/bytes.h"

struct buffer ixf_file_begin(unsigned page, const struct ixf_column *columns)
{
    struct buffer file = {0};
    unsigned count = 0;

    while (columns[count].name)
        count++;
    buffer_printf(&file, "000051HIXF0002DB2    02.0020310506070809%05u%05u%05u  ", count + 2, page,
                  page == 1208 ? 1200 : 0);
    buffer_printf(&file, "001604T008%-256s000%-268sCMPC   I%05u%1060s", "tab1.ixf", "", count, "");
    buffer_append_text(&file, "000032ADB2    02.00A20310506070809SQLC");
    for (const struct ixf_column *column = columns; column->name; column++)
        buffer_printf(&file, "000872C%03zu%-256s%cNYN R%03u%05u%05u%5s%03u%06u%30s%020u%529s",
                      strlen(column->name), column->name, column->nullable ? 'Y' : 'N', column->type,
                      column->page, column->double_page, column->length ? column->length : "",
                      column->record ? column->record : 1, column->position, "", 0, "");
    return file;
}

void ixf_file_add(struct buffer *file, unsigned record, struct slice data)
{
    buffer_printf(file, "%06zuD%03u    ", data.size + 8, record);
    buffer_append(file, data.data, data.size);
}

struct buffer ixf_file_of_pairs(unsigned last)
{
    struct buffer file = IXF_FILE(1208, {"ID", 496, .position = 1},
                                  {"NAME", 448, "00040", 1, .record = 2, .nullable = true, .page = 1208});

    for (unsigned id = 1; id <= last; id++) {
        uint8_t bytes[sizeof id];

        bytes_store(bytes, id, sizeof id);
        ixf_file_add(&file, 1, (struct slice){bytes, sizeof bytes});
        IXF_ADD(&file, 2, "\0\0\3\0row");
    }
    return file;
}
