#include "format/db2/side_file.h"

#include "value/family.h"

/* An SQLFILE structure is three 32-bit numbers, of which the first is the name's length, and then the name.
 */
#define SQLFILE_NAME_OFFSET 12

/* The specifier has no length, and leftovers of earlier rows may follow its closing slash. */
static bool read_location(struct specifier *specifier, struct slice bytes)
{
    for (size_t size = 1; size <= bytes.size; size++) {
        if (bytes.data[size - 1] == '/' && specifier_read(specifier, (struct slice){bytes.data, size}, true))
            return true;
    }
    return false;
}

/* The folders and the library in DATA.SET(MEMBER) are those of the machine that wrote the file. */
static bool read_name(struct specifier *specifier, struct slice name)
{
    if (!name.data || memchr(name.data, '\0', name.size))
        return false;
    name = value_trim(name);

    bool is_member = name.size > 0 && name.data[name.size - 1] == ')' && memchr(name.data, '(', name.size);
    const uint8_t *before = memrchr(name.data, is_member ? '(' : '/', name.size);

    if (before)
        name = slice_after(name, (size_t)(before + 1 - name.data));
    specifier->name.size = 0;
    *specifier = (struct specifier){.name = specifier->name, .size = name.size > 0 ? SPECIFIER_TO_END : 0};
    buffer_append(&specifier->name, name.data, name.size - is_member);
    return true;
}

bool db2_side_file_read(struct specifier *specifier, const struct db2_field *field, struct decoder *decoder,
                        struct slice bytes)
{
    /* The name of a file in UTF-16 is itself in UTF-8, like the record's other text. */
    if (field->storage == DB2_FILE_NAME)
        return read_name(specifier, field->encoding.unit > 1 ? bytes : decoder_decode(decoder, bytes));
    if (field->storage == DB2_SPECIFIER)
        return field->type == DB2_XML ? specifier_read(specifier, bytes, true)
                                      : read_location(specifier, bytes);

    size_t size = bytes_load(bytes.data, sizeof(uint32_t));
    return SQLFILE_NAME_OFFSET + size <= bytes.size &&
           read_name(specifier, (struct slice){bytes.data + SQLFILE_NAME_OFFSET, size});
}
