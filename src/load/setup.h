/* A load's life: everything that comes before the first row, and after the last. */
#ifndef PARBCP_LOAD_SETUP_H
#define PARBCP_LOAD_SETUP_H

#include "load/state.h"

struct load *setup_new(struct task *task, struct error *error);
void setup_free(struct load *load);

/* Reads the command: its table, its inputs and its options. Needs no server. */
bool setup_read_command(struct load *load, struct error *error);

/* Asks the server what the table is like. */
bool setup_describe(struct load *load, struct error *error);

/* Describes the table and makes the plan. */
bool setup_plan(struct load *load, struct error *error);

/* Surveys every input that can be read twice, so that a wrong one is found before any is loaded. */
bool setup_survey_files(struct load *load, struct error *error);

/* Surveys the pipes too, all at once, and leaves them open for their feeders. */
bool setup_survey_pipes(struct load *load, struct error *error);

/* Opens the ledger that the settings name. */
bool setup_ledger(struct ledger *ledger, const struct settings *settings, const char *login,
                  struct error *error);

#endif
