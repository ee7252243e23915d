#include "value/literal.h"

#include "base/memory.h"

static bool encode(struct literal *literal, const struct converter *converter, struct slice text,
                   struct error *error)
{
    struct buffer spill = {0};
    uint8_t *out = memory_resize(NULL, converter_bound(converter, text.size) + SLICE_PADDING, 1);
    struct encoded encoded = converter->encode(converter, text, out);
    bool fits = encoded.status < VALUE_FIRST_FAULT;

    if (fits) {
        wire_read_cell(converter->layout, &(struct slice){out, (size_t)(encoded.end - out)}, &literal->cell,
                       &spill);
        buffer_append(&literal->bytes, literal->cell.bytes.data, literal->cell.bytes.size);
        literal->cell.bytes = buffer_slice(&literal->bytes);
    } else {
        converter_explain(converter, text, encoded.status, &spill);
        error_set(error, ERROR_USAGE, "column %s: %s", converter->column->name, buffer_text(&spill));
    }
    free(out);
    buffer_free(&spill);
    return fits;
}

bool literal_read(struct literal *literal, const struct column *column, const char *text, struct error *error)
{
    struct column unfiltered = *column;
    struct converter converter;
    struct buffer padded = {0};

    *literal = (struct literal){.cell.null = true};
    if (!text)
        return true;
    unfiltered.partitions = NULL;
    buffer_append_text(&padded, text);
    buffer_text(&padded);

    bool read = converter_open(&converter, &unfiltered, &(struct value_options){0}, error) &&
                encode(literal, &converter, buffer_slice(&padded), error);
    converter_close(&converter);
    buffer_free(&padded);
    return read;
}

void literal_free(struct literal *literal)
{
    buffer_free(&literal->bytes);
}
