#include "cli/arguments.h"

#include <getopt.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"

/* What getopt_long returns besides letters. */
enum {
    OPERAND = 1,
    HELP = 'h',
    VERSION = 'v',
    FIRST_LONG = 256
};

struct grammar {
    struct option *long_options;
    struct buffer letters;
    size_t count;
};

static struct grammar grammar_new(void)
{
    struct grammar grammar = {0};

    while (parbcp_option_at(grammar.count))
        grammar.count++;
    grammar.long_options = memory_zeroed(grammar.count + 3, sizeof *grammar.long_options);
    buffer_append_text(&grammar.letters, "-:hv");
    for (size_t i = 0; i < grammar.count; i++) {
        const struct parbcp_option *option = parbcp_option_at(i);

        grammar.long_options[i] = (struct option){
            option->name, option->argument ? required_argument : no_argument, NULL, FIRST_LONG + (int)i};
        if (option->letter)
            buffer_printf(&grammar.letters, "%c%s", option->letter, option->argument ? ":" : "");
    }
    grammar.long_options[grammar.count] = (struct option){"help", no_argument, NULL, HELP};
    grammar.long_options[grammar.count + 1] = (struct option){"version", no_argument, NULL, VERSION};
    return grammar;
}

static const struct parbcp_option *option_for(int found)
{
    const struct parbcp_option *option;

    for (size_t i = 0; (option = parbcp_option_at(i)); i++) {
        if (found == option->letter || found == FIRST_LONG + (int)i)
            break;
    }
    return option;
}

/* Shows only the option's name, since what is attached to it may be a password. */
static bool complain(int found, const char *word)
{
    const struct parbcp_option *known = optopt ? option_for(optopt) : NULL;
    char letter[] = {'-', (char)optopt, '\0'};
    struct buffer name = {0};

    if (optopt > 0 && optopt < FIRST_LONG)
        word = letter;
    text_append_printable(&name, (struct slice){(const uint8_t *)word, strcspn(word, "=")}, 60);
    fprintf(stderr,
            found == ':' ? "parbcp: %s needs a value\n"
            : known      ? "parbcp: %s takes no value\n"
                         : "parbcp: there is no option %s (see --help)\n",
            buffer_text(&name));
    buffer_free(&name);
    return false;
}

static bool set_option(struct parbcp_job *job, const struct parbcp_option *option, char *value)
{
    bool set = parbcp_set(job, option->name, value);

    if (!set)
        fprintf(stderr, "parbcp: %s\n", parbcp_error(job));
    if (strcmp(option->name, "password") == 0)
        explicit_bzero(value, strlen(value));
    return set;
}

static void add_operand(struct parbcp_job *job, struct arguments *arguments, const char *word)
{
    if (arguments->command)
        parbcp_add_operand(job, word);
    else
        arguments->command = word;
}

bool arguments_read(int count, char **words, struct parbcp_job *job, struct arguments *arguments)
{
    struct grammar grammar = grammar_new();
    bool sound = true;
    int found;

    *arguments = (struct arguments){0};
    while (sound && (found = getopt_long(count, words, buffer_text(&grammar.letters), grammar.long_options,
                                         NULL)) != -1) {
        if (found == OPERAND)
            add_operand(job, arguments, optarg);
        else if (found == HELP)
            arguments->wants_help = true;
        else if (found == VERSION)
            arguments->wants_version = true;
        else if (found == '?' || found == ':')
            sound = complain(found, words[optind - 1]);
        else
            sound = set_option(job, option_for(found), optarg);
    }
    for (; sound && optind < count; optind++)
        add_operand(job, arguments, words[optind]);
    free(grammar.long_options);
    buffer_free(&grammar.letters);
    return sound;
}
