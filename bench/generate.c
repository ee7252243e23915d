/* bench-generate: the tables and data files for the benchmarks and the demo. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "binary.h"

enum {
    EXIT_USAGE = 2,
    WRITE_SIZE = 1 << 20,
    DEFAULT_YEAR = 2018,
    LAST_YEAR = 9000,
};

static const char usage[] =
    "Usage: bench-generate list                   the shapes\n"
    "       bench-generate table SHAPE NAME       its CREATE TABLE statement\n"
    "       bench-generate describe SHAPE         its dialect and columns, as JSON\n"
    "       bench-generate card SHAPE             the LOAD statement of an unload\n"
    "       bench-generate write SHAPE BYTES PATH [--seed N] [--year N] [--bad-every ROWS]\n"
    "\n"
    "write stops at the first row end after BYTES, and prints the good rows, bad rows and bytes written.\n";

struct job {
    struct shape shape;
    struct generator generator;
    const struct field *last_bad_field;
    uint64_t bad_rows;
    uint64_t bytes;
};

static uint64_t parse_number(const char *text, uint64_t limit)
{
    char *end;
    uint64_t number = strtoull(text, &end, 10);

    if (*text < '0' || *text > '9' || *end || number > limit)
        errx(EXIT_USAGE, "\"%s\" is not a number from 0 to %" PRIu64, text, limit);
    return number;
}

static char *column_name(const struct shape *shape, const struct field *field, size_t column)
{
    return shape->columns && column ? memory_printf("%s_%zu", field->name, column)
                                    : memory_copy_text(field->name);
}

static void print_table(struct job *job, char **arguments)
{
    const struct shape *shape = &job->shape;
    const struct field *field = shape->fields;

    printf("CREATE TABLE %s (", arguments[0]);
    for (size_t column = 0; column < shape_column_count(shape); column++) {
        char *name = column_name(shape, field, column);

        printf("%s\n    %s %s %s", column ? "," : "", name, field->type,
               field->null_percent ? "NULL" : "NOT NULL");
        free(name);
        field = shape_field_after(shape, field);
    }
    puts("\n)");
}

static void print_card(struct job *job, char **arguments)
{
    struct buffer card = {0};

    (void)arguments;
    binary_append_card(&job->shape, &card);
    fputs(buffer_text(&card), stdout);
    buffer_free(&card);
}

static void print_description(struct job *job, char **arguments)
{
    static const char *const forms[] = {
        [FORM_DELIMITED] = "delimited", [FORM_IXF] = "ixf", [FORM_UNLOAD] = "unload"};
    const struct shape *shape = &job->shape;
    const struct field *field = shape->fields;
    json_t *columns = memory_check(json_array());

    (void)arguments;
    for (size_t column = 0; column < shape_column_count(shape); column++) {
        char *name = column_name(shape, field, column);

        json_array_append_new(columns, json_pack("{ss ss}", "name", name, "type", field->type));
        free(name);
        field = shape_field_after(shape, field);
    }

    json_t *description = memory_check(json_pack("{ss ss# sb sb so}", "summary", shape->summary, "delimiter",
                                                 &shape->delimiter, 1, "quoted", shape->quoted, "db2_dates",
                                                 shape->db2_dates, "columns", columns));
    json_object_set_new(description, "form", json_string(forms[shape->form]));
    json_dumpf(description, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(description);
}

/* The fields that have a bad spelling take turns. NULL if this row is a good one. */
static const struct field *choose_bad_field(struct job *job)
{
    if (!job->shape.bad_every || (job->generator.rows + 1) % job->shape.bad_every)
        return NULL;
    do {
        job->last_bad_field =
            job->last_bad_field && job->last_bad_field[1].name ? job->last_bad_field + 1 : job->shape.fields;
    } while (!job->last_bad_field->bad);
    job->bad_rows++;
    return job->last_bad_field;
}

static void put_field(struct job *job, const struct field *field, bool bad)
{
    struct generator *generator = &job->generator;
    bool quoted = job->shape.quoted && field->quoted;

    if (!bad && field->null_percent && field_draw(generator, 1, 100) <= field->null_percent)
        return;
    if (quoted)
        buffer_append_byte(&generator->text, '"');
    if (bad)
        buffer_append_text(&generator->text, field->bad);
    else
        field->write(generator, field);
    if (quoted)
        buffer_append_byte(&generator->text, '"');
}

static void put_row(struct job *job, size_t columns)
{
    const struct field *bad_field = choose_bad_field(job);
    const struct field *field = job->shape.fields;
    size_t start = job->generator.text.size;

    for (size_t column = 1; column <= columns; column++) {
        put_field(job, field, bad_field && field == bad_field);
        buffer_append_byte(&job->generator.text, column == columns ? '\n' : (uint8_t)job->shape.delimiter);
        field = shape_field_after(&job->shape, field);
    }
    if (job->shape.form != FORM_DELIMITED)
        binary_recode_row(&job->shape, &job->generator.text, start);
    job->generator.rows++;
}

static void write_file(struct job *job, const char *path, uint64_t size)
{
    struct buffer *text = &job->generator.text;
    size_t columns = shape_column_count(&job->shape);
    uint64_t end = job->bytes + size;
    FILE *file = fopen(path, "w");

    if (!file)
        err(EXIT_FAILURE, "cannot create %s", path);
    if (job->shape.form == FORM_IXF)
        binary_begin_ixf(&job->shape, text);
    do {
        do {
            put_row(job, columns);
        } while (text->size < WRITE_SIZE && job->bytes + text->size < end);
        if (job->shape.form == FORM_IXF && job->bytes + text->size >= end)
            binary_end_ixf(text);
        if (fwrite(text->data, 1, text->size, file) != text->size)
            err(EXIT_FAILURE, "cannot write %s", path);
        job->bytes += text->size;
        text->size = 0;
    } while (job->bytes < end);
    if (fclose(file) != 0)
        err(EXIT_FAILURE, "cannot write %s", path);
}

static void write_folder(struct job *job, const char *folder, uint64_t size)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        err(EXIT_FAILURE, "cannot create %s", folder);
    for (unsigned number = 1; number <= job->shape.files; number++) {
        char *path = memory_printf("%s/part_%05u.dat", folder, number);

        write_file(job, path, size / job->shape.files);
        free(path);
    }
}

static void write_data(struct job *job, char **arguments)
{
    uint64_t size = parse_number(arguments[0], INT64_MAX);

    if (job->shape.files)
        write_folder(job, arguments[1], size);
    else
        write_file(job, arguments[1], size);
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", job->generator.rows - job->bad_rows, job->bad_rows,
           job->bytes);
    buffer_free(&job->generator.text);
}

static void print_shapes(struct job *job, char **arguments)
{
    (void)job;
    (void)arguments;
    for (const struct shape *shape = shapes; shape->name; shape++)
        printf("%-14s%s\n", shape->name, shape->summary);
}

static const struct command {
    const char *name;
    int words; /* after the name; the first is the shape */
    void (*run)(struct job *job, char **arguments_after_shape);
} commands[] = {
    {"list", 0, print_shapes}, {"table", 2, print_table}, {"describe", 1, print_description},
    {"card", 1, print_card},   {"write", 3, write_data},  {0},
};

_Noreturn static void exit_with_usage(void)
{
    fputs(usage, stderr);
    exit(EXIT_USAGE);
}

/* Returns the value of --bad-every, or 0. */
static unsigned parse_options(int argc, char **argv, struct generator *generator)
{
    static const struct option options[] = {
        {"seed", required_argument, NULL, 's'},
        {"year", required_argument, NULL, 'y'},
        {"bad-every", required_argument, NULL, 'b'},
        {0},
    };
    unsigned bad_every = 0;

    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 's')
            generator->seed = parse_number(optarg, INT64_MAX);
        else if (option == 'y')
            generator->year = (unsigned)parse_number(optarg, LAST_YEAR);
        else if (option == 'b')
            bad_every = (unsigned)parse_number(optarg, UINT32_MAX);
        else
            exit_with_usage();
    }
    return bad_every;
}

int main(int argc, char **argv)
{
    struct job job = {.generator.year = DEFAULT_YEAR};
    unsigned bad_every = parse_options(argc, argv, &job.generator);
    const struct command *command = commands;

    if (optind == argc)
        exit_with_usage();
    while (command->name && strcmp(command->name, argv[optind]) != 0)
        command++;
    if (!command->name || argc - ++optind != command->words)
        exit_with_usage();

    if (command->words) {
        const struct shape *shape = shape_find(argv[optind]);

        if (!shape)
            errx(EXIT_USAGE, "there is no shape \"%s\" (`bench-generate list` names them)", argv[optind]);
        job.shape = *shape;
        if (bad_every && shape->form != FORM_DELIMITED)
            errx(EXIT_USAGE, "--bad-every is for delimited shapes");
        if (bad_every)
            job.shape.bad_every = bad_every;
        optind++;
    }
    command->run(&job, argv + optind);
    if (fflush(stdout) != 0)
        err(EXIT_FAILURE, "cannot write to standard output");
    return EXIT_SUCCESS;
}
