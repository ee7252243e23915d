/* Messages and progress on stderr: one line that is redrawn on a terminal, a line now and then elsewhere. */
#ifndef PARBCP_CLI_DISPLAY_H
#define PARBCP_CLI_DISPLAY_H

#include <parbcp/parbcp.h>

struct display {
    bool is_terminal;
    bool line_is_open;
    bool was_waiting;
    double next_line; /* in the job's seconds */
};

struct parbcp_observer display_open(struct display *display);

/* Takes the progress line off the terminal. */
void display_clear(struct display *display);

#endif
