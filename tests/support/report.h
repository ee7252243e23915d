/* Looking into the JSON report of a run. */
#ifndef PARBCP_TESTS_REPORT_H
#define PARBCP_TESTS_REPORT_H

#include "support/scene.h"

/* The value at a path such as "columns/0/name", as compact JSON with ' for ", or "absent". */
const char *report_at(struct run run, const char *path);

#define expect_at(run, path, expected) expect_text(report_at(run, path), expected)

#endif
