/* fill-template TEMPLATE OUTPUT: makes the man page and the shell completions from the program's own tables.
 * It copies the template, and replaces each line that is a marker, such as @man-options@. */
#include <parbcp/parbcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/slice.h"
#include "cli/help.h"

static void put_roff(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (at == text || at[-1] == '\n')
            fputs("\\&", stdout); /* or a leading dot would make the line a request */

        const char *escape = *at == '\\' ? "\\e" : *at == '-' ? "\\-" : *at == '\'' ? "\\(aq" : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*at);
    }
}

static void put_man_entry(const char *dashes, const char *name, const char *operands, const char *help)
{
    printf("\\fB%s", dashes);
    put_roff(name);
    if (operands) {
        fputs(" \\fI", stdout);
        put_roff(operands);
    }
    puts("\\fR");
    put_roff(help);
    putchar('\n');
}

static void put_man_title(void)
{
    printf(".TH PARBCP 1 \"\" \"parbcp %s\" \"User Commands\"\n", parbcp_version());
}

static void put_man_command(const struct parbcp_command *command)
{
    puts(".TP");
    put_man_entry("", command->name, command->operands, command->help);
}

static void put_man_option(const struct parbcp_option *option)
{
    static const char *group = "";

    if (strcmp(option->group, group) != 0) {
        fputs(".SS ", stdout);
        put_roff(group = option->group);
        putchar('\n');
    }
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    put_man_entry("\\-\\-", option->name, option->argument, option->help);
}

static void put_man_verbatim(void (*print)(FILE *out))
{
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);

    if (!memory)
        abort();
    print(memory);
    fclose(memory);
    puts(".nf");
    put_roff(text);
    puts(".fi");
    free(text);
}

static void put_man_bcp_form(void)
{
    put_man_verbatim(help_print_bcp);
}

static void put_man_exit_statuses(void)
{
    put_man_verbatim(help_print_exit_statuses);
}

/* For use between single quotes. Each of the `special` characters gets a backslash. */
static void put_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void put_bash_command(const struct parbcp_command *command)
{
    printf("        %s\n", command->name);
}

static void put_bash_spelling(const char *dashes, const char *name, const struct parbcp_option *option)
{
    printf("        [%s%s]='", dashes, name);
    put_quoted(option->argument ? option->argument : "", "");
    puts("'");
}

static void put_bash_option(const struct parbcp_option *option)
{
    put_bash_spelling("--", option->name, option);
    if (option->letter)
        put_bash_spelling("-", (char[]){option->letter, '\0'}, option);
}

static void put_zsh_command(const struct parbcp_command *command)
{
    printf("    '%s:", command->name);
    put_quoted(command->help, "\\");
    puts("'");
}

static void put_zsh_action(const char *argument)
{
    if (strchr(argument, '|')) {
        putchar('(');
        for (; *argument; argument++)
            putchar(*argument == '|' ? ' ' : *argument);
        putchar(')');
    } else {
        fputs("_files", stdout);
    }
}

static void put_zsh_option(const struct parbcp_option *option)
{
    const char *argument = option->argument;

    fputs("    '*'", stdout); /* It may be given again. */
    if (option->letter)
        printf("{-%c%s,", option->letter, argument ? "+" : "");
    printf("--%s%s%s'[", option->name, argument ? "=" : "", option->letter ? "}" : "");
    put_quoted(option->help, "\\[]");
    putchar(']');
    if (argument) {
        putchar(':');
        put_quoted(argument, "\\:");
        putchar(':');
        put_zsh_action(argument);
    }
    puts("' \\");
}

static const struct marker {
    const char *line;
    void (*put_once)(void);
    void (*put_command)(const struct parbcp_command *command);
    void (*put_option)(const struct parbcp_option *option);
} markers[] = {
    {"@man-title@\n", .put_once = put_man_title},
    {"@man-commands@\n", .put_command = put_man_command},
    {"@man-options@\n", .put_option = put_man_option},
    {"@man-bcp-form@\n", .put_once = put_man_bcp_form},
    {"@man-exit-statuses@\n", .put_once = put_man_exit_statuses},
    {"@bash-commands@\n", .put_command = put_bash_command},
    {"@bash-options@\n", .put_option = put_bash_option},
    {"@zsh-commands@\n", .put_command = put_zsh_command},
    {"@zsh-options@\n", .put_option = put_zsh_option},
};

static void put_line(const char *line)
{
    for (const struct marker *marker = markers; marker < markers + COUNT_OF(markers); marker++) {
        if (strcmp(line, marker->line) != 0)
            continue;
        if (marker->put_once)
            marker->put_once();
        for (size_t i = 0; marker->put_command && parbcp_command_at(i); i++)
            marker->put_command(parbcp_command_at(i));
        for (size_t i = 0; marker->put_option && parbcp_option_at(i); i++)
            marker->put_option(parbcp_option_at(i));
        return;
    }
    fputs(line, stdout);
}

int main(int count, char **words)
{
    char *line = NULL;
    size_t capacity = 0;

    if (count != 3) {
        fputs("Usage: fill-template TEMPLATE OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }

    bool is_open = freopen(words[1], "r", stdin) && freopen(words[2], "w", stdout);
    while (is_open && getline(&line, &capacity, stdin) > 0)
        put_line(line);
    free(line);
    if (is_open && !ferror(stdin) && fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    perror("fill-template");
    return EXIT_FAILURE;
}
