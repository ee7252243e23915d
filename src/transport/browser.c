#include "transport/browser.h"

#include <poll.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "transport/tcp.h"

#define ASK_ABOUT_INSTANCE 0x04
#define ANSWER 0x05
#define ANSWER_HEADER_SIZE 3
#define LONGEST_ANSWER 4096
#define TRIES 4
#define SECONDS_PER_TRY 1.0

/* The answer is a list of "key;value;". */
static bool find_port(char *answer, unsigned *port)
{
    while (answer) {
        const char *key = strsep(&answer, ";");
        const char *value = strsep(&answer, ";");

        if (value && strcasecmp(key, "tcp") == 0)
            return address_parse_port(slice_of(value), port);
    }
    return false;
}

/* Leaves the port 0 if no answer came. */
static bool ask(int descriptor, struct address *address, const struct patience *patience, struct error *error)
{
    char question[1 + sizeof address->instance];
    char answer[LONGEST_ANSWER + 1] = {0};
    int size = snprintf(question, sizeof question, "%c%s", ASK_ABOUT_INSTANCE, address->instance);
    bool ready;

    if (send(descriptor, question, (size_t)size + 1, 0) < 0)
        return true;
    if (!patience_wait(patience, descriptor, POLLIN, SECONDS_PER_TRY, &ready, error))
        return false;
    if (recv(descriptor, answer, LONGEST_ANSWER, 0) < ANSWER_HEADER_SIZE || answer[0] != ANSWER)
        return true;
    return find_port(answer + ANSWER_HEADER_SIZE, &address->port) ||
           error_set(error, ERROR_FAILED, "instance %s has no TCP port: enable TCP/IP in its configuration",
                     address->instance);
}

static bool ask_at(const struct addrinfo *browser, struct address *address, const struct patience *patience,
                   struct error *error)
{
    int descriptor = socket(browser->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (descriptor < 0)
        return true;
    bool go_on = connect(descriptor, browser->ai_addr, browser->ai_addrlen) != 0 ||
                 ask(descriptor, address, patience, error);
    close(descriptor);
    return go_on;
}

bool browser_complete(struct address *address, unsigned browser_port, const struct patience *patience,
                      struct error *error)
{
    if (address->port || !address->instance[0])
        return true;

    struct addrinfo *browsers = tcp_resolve(address->host, browser_port, SOCK_DGRAM, patience, error);
    bool go_on = true;

    if (!browsers)
        return false;
    for (int try = 0; try < TRIES; try++)
        for (const struct addrinfo *at = browsers; at && go_on && !address->port; at = at->ai_next)
            go_on = ask_at(at, address, patience, error);
    freeaddrinfo(browsers);
    if (go_on && !address->port)
        return error_set(error, ERROR_CONNECTION,
                         "the SQL Server Browser (UDP port %u) does not answer for instance %s: "
                         "check the name, or give the port as host,port",
                         browser_port, address->instance);
    return go_on;
}
