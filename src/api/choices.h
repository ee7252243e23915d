/* Options and operands, from text to struct settings. */
#ifndef PARBCP_API_CHOICES_H
#define PARBCP_API_CHOICES_H

#include "load/settings.h"

/* Settings, and the strings that they point to. */
struct choices {
    struct settings settings;
    char **given;    /* for each option, its last value or NULL */
    bool *inherited; /* whether that came from the environment */
};

void choices_init(struct choices *choices);
void choices_free(struct choices *choices);

bool choices_set(struct choices *choices, const char *name, const char *value, struct error *error);
bool choices_is_set(const struct choices *choices, const char *name);
bool choices_is_chosen(const struct choices *choices, const char *name); /* set, and not just inherited */
void choices_add_operand(struct choices *choices, const char *operand);

/* Sets every option that is chosen in `from`. Operands are not copied. */
void choices_overlay(struct choices *choices, const struct choices *from);

/* NULL if there is none of that name. */
const struct option_entry *choices_find_option(const char *name);

#endif
