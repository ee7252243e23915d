/* LOAD statements for the targets, and a reading of records under one. */
#ifndef PARBCP_TESTS_FUZZ_CARD_TEXT_H
#define PARBCP_TESTS_FUZZ_CARD_TEXT_H

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "typed_table.h"

#define CARD_CHOICES 7

static void read_under_card(struct slice card, struct slice records, const uint8_t choices[CARD_CHOICES])
{
    static const char *const encodings[] = {NULL, NULL, NULL, "utf-8", "939"};
    int descriptor = memfd_create("card", 0);
    char path[sizeof "/proc/self/fd/2147483647"];
    struct columns table = typed_table(choices);
    struct input input = {.kind = INPUT_PIPE, .name = "fuzz"};
    struct format_options options = {
        .layout = path,
        .rdw = choices[3] & 1,
        .record_length = (choices[3] & 7) == 6 ? choices[3] >> 2 : 0,
        .encoding = PICK(encodings, choices[4]),
        .null_text = choices[4] >= 224 ? "N" : NULL,
    };

    require(descriptor >= 0 && write(descriptor, card.data, card.size) == (ssize_t)card.size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    read_twice(
        (struct format_request){.options = &options, .table = &table, .input = &input, .table_name = "T"},
        records, choices[5], choices[6]);
    close(descriptor);
}

#endif
