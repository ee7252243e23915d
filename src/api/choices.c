#include "api/choices.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "api/option_table.h"
#include "base/memory.h"

static void words_add(struct words *words, const char *word)
{
    words->items = memory_room_for_next(words->items, words->count, sizeof *words->items);
    words->items[words->count++] = memory_copy_text(word);
}

static void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
}

static void *place_of(struct choices *choices, const struct option_entry *option)
{
    return (char *)&choices->settings + option->offset;
}

/* The command line's short form is the one that people will have typed. */
static bool refuse(const struct option_entry *option, const char *value, const char *wanted,
                   struct error *error)
{
    error_set(error, ERROR_USAGE, "--%s takes %s, not \"%s\"", option->shown.name, wanted, value);
    return option->shown.letter && error_prefix(error, "-%c or ", option->shown.letter);
}

/* K, M, G and T are powers of 1024, with or without B or iB after them. */
static bool read_unit(const char *unit, unsigned *shift)
{
    static const char letters[] = "KMGT";
    const char *letter = *unit ? strchr(letters, toupper((unsigned char)*unit)) : NULL;

    *shift = letter ? 10 * (unsigned)(letter - letters + 1) : 0;
    unit += letter != NULL;
    return !*unit || strcasecmp(unit, "B") == 0 || (letter && strcasecmp(unit, "iB") == 0);
}

static bool read_number(const struct option_entry *option, const char *value, uint64_t *number,
                        struct error *error)
{
    unsigned shift = 0;
    char *rest;

    errno = 0;
    *number = strtoull(value, &rest, 10);
    if (isdigit((unsigned char)*value) && errno == 0 &&
        (option->kind == OPTION_SIZE ? read_unit(rest + (*rest == ' '), &shift) : !*rest) &&
        *number <= option->most >> shift && *number << shift >= option->least) {
        *number <<= shift;
        return true;
    }

    char *wanted = option->kind == OPTION_SIZE
                       ? memory_printf("a size such as 512M, from %" PRIu64 "K to %" PRIu64 "G",
                                       option->least / KIB, option->most / GIB)
                   : option->most >= INT32_MAX
                       ? memory_printf("a whole number from %" PRIu64, option->least)
                       : memory_printf("a number from %" PRIu64 " to %" PRIu64, option->least, option->most);
    refuse(option, value, wanted, error);
    free(wanted);
    return false;
}

static bool read_choice(const struct option_entry *option, const char *value, unsigned *choice,
                        struct error *error)
{
    unsigned index = (unsigned)option->least;

    for (const char *word = option->shown.argument; *word; index++) {
        size_t size = strcspn(word, "|");

        if (strlen(value) == size && strncasecmp(word, value, size) == 0) {
            *choice = index;
            return true;
        }
        word += size + (word[size] == '|');
    }
    return refuse(option, value, option->shown.argument, error);
}

static bool read_shard(const struct option_entry *option, const char *value, struct settings *settings,
                       struct error *error)
{
    char *rest;
    unsigned long index = strtoul(value, &rest, 10);
    unsigned long count = *rest == '/' && isdigit((unsigned char)rest[1]) ? strtoul(rest + 1, &rest, 10) : 0;

    if (!isdigit((unsigned char)*value) || *rest || index >= count || count > option->most)
        return refuse(option, value, "I/N with I counted from 0, such as 0/3, 1/3 or 2/3", error);
    settings->shard_index = (unsigned)index;
    settings->shard_count = (unsigned)count;
    return true;
}

/* `value` must last as long as the settings. */
static bool store(struct choices *choices, const struct option_entry *option, const char *value,
                  struct error *error)
{
    void *place = place_of(choices, option);
    uint64_t number;

    switch (option->kind) {
    case OPTION_FLAG:
        if (strcasecmp(value, "true") != 0 && strcasecmp(value, "false") != 0)
            return refuse(option, value, "true or false", error);
        *(bool *)place = strcasecmp(value, "true") == 0;
        return true;
    case OPTION_TEXT:
    case OPTION_STRING:
        if (option->kind == OPTION_TEXT && !*value)
            return refuse(option, value, option->shown.argument, error);
        *(const char **)place = value;
        return true;
    case OPTION_LIST:
        words_add(place, value);
        return true;
    case OPTION_CHOICE:
        return read_choice(option, value, place, error);
    case OPTION_SHARD:
        return read_shard(option, value, &choices->settings, error);
    default:
        if (!read_number(option, value, &number, error))
            return false;
        if (option->kind == OPTION_NUMBER)
            *(unsigned *)place = (unsigned)number;
        else
            *(uint64_t *)place = number;
        return true;
    }
}

static void erase(char *value)
{
    if (value)
        explicit_bzero(value, strlen(value));
    free(value);
}

static size_t index_of(const char *name)
{
    size_t index = 0;

    while (index < option_count && strcmp(option_table[index].shown.name, name) != 0)
        index++;
    return index;
}

bool choices_set(struct choices *choices, const char *name, const char *value, struct error *error)
{
    size_t index = index_of(name);

    if (index == option_count)
        return error_set(error, ERROR_USAGE, "there is no option --%s", name);
    if (!value && option_table[index].kind != OPTION_FLAG)
        return error_set(error, ERROR_USAGE, "--%s needs a value", name);

    char *copy = memory_copy_text(value ? value : "true");
    if (!store(choices, &option_table[index], copy, error)) {
        erase(copy);
        return false;
    }
    erase(choices->given[index]);
    choices->given[index] = copy;
    choices->inherited[index] = false;
    return true;
}

bool choices_is_set(const struct choices *choices, const char *name)
{
    size_t index = index_of(name);

    return index < option_count && choices->given[index];
}

bool choices_is_chosen(const struct choices *choices, const char *name)
{
    return choices_is_set(choices, name) && !choices->inherited[index_of(name)];
}

const struct option_entry *choices_find_option(const char *name)
{
    size_t index = index_of(name);

    return index < option_count ? &option_table[index] : NULL;
}

void choices_overlay(struct choices *choices, const struct choices *from)
{
    struct error unused; /* each value has been accepted once */

    for (size_t i = 0; i < option_count; i++) {
        const struct option_entry *option = &option_table[i];
        const struct words *list = (const void *)((const char *)&from->settings + option->offset);

        if (option->kind == OPTION_LIST) {
            for (size_t item = 0; item < list->count; item++)
                choices_set(choices, option->shown.name, list->items[item], &unused);
        } else if (from->given[i] && !from->inherited[i]) {
            choices_set(choices, option->shown.name, from->given[i], &unused);
        }
    }
}

void choices_add_operand(struct choices *choices, const char *operand)
{
    if (choices->settings.table)
        words_add(&choices->settings.inputs, operand);
    else
        choices->settings.table = memory_copy_text(operand);
}

void choices_init(struct choices *choices)
{
    struct error unused;

    *choices = (struct choices){
        .settings = {.expected_rows = SETTINGS_UNSET},
        .given = memory_zeroed(option_count, sizeof *choices->given),
        .inherited = memory_zeroed(option_count, sizeof *choices->inherited),
    };
    for (size_t i = 0; i < option_count; i++) {
        const struct option_entry *option = &option_table[i];
        const char *inherited = option->variable ? getenv(option->variable) : NULL;

        if (option->preset)
            store(choices, option, option->preset, &unused);
        if (inherited && *inherited)
            choices->inherited[i] = choices_set(choices, option->shown.name, inherited, &unused);
    }
}

void choices_free(struct choices *choices)
{
    for (size_t i = 0; i < option_count; i++) {
        erase(choices->given[i]);
        if (option_table[i].kind == OPTION_LIST)
            words_free(place_of(choices, &option_table[i]));
    }
    free(choices->given);
    free(choices->inherited);
    free((char *)choices->settings.table);
    words_free(&choices->settings.inputs);
}
