/* The trials as an SVG chart: rate against connections, with a line for each batch size. */
#ifndef PARBCP_TUNE_CHART_H
#define PARBCP_TUNE_CHART_H

#include "tune/trial.h"

/* Finds, as ERROR_USAGE, a path that cannot or should not be written. */
bool chart_check_path(const char *path, struct error *error);

bool chart_write(const char *path, const char *title, const struct bench_results *results,
                 struct error *error);

#endif
