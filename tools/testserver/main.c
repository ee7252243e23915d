/* tds-testserver: a stand-in for SQL Server on the loopback address. docs/test-server.md is its manual. */
#include <arpa/inet.h>
#include <errno.h>
#include <getopt.h>
#include <libxml/parser.h>
#include <locale.h>
#include <netinet/tcp.h>
#include <openssl/rand.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "data/charset.h"
#include "engine/catalog.h"
#include "wire/certificate.h"
#include "wire/login.h"
#include "wire/request.h"

#define LOOPBACK "127.0.0.1"
#define EXIT_USAGE 2
#define HIGHEST_RATE 1e15
#define LONGEST_DELAY_MILLISECONDS 60000
#define STACK_SIZE (16 * MIB)

static const struct {
    const char *name;
    char key;
    const char *argument;
    const char *help;
} flags[] = {
    {"dir", 'd', "DIR", "where the data, the credentials and the CA are kept"},
    {"port", 'p', "N", "the port on " LOOPBACK " (default: any free one)"},
    {"discard", 'x', NULL, "check and count bulk rows, but do not store them"},
    {"strict", 's', NULL, "speak only TDS 8, where TLS comes first"},
    {"no-encryption", 'n', NULL, "offer no TLS"},
    {"certificate-name", 'c', "NAME", "certify this name or wildcard, not the loopback address"},
    {"certificate-expired", 'e', NULL, "present a certificate that ended yesterday"},
    {"redirect", 'r', NULL, "send each login on to a second port, as Azure's gateway does"},
    {"redirect-host", 'R', "NAME", "the same, naming this host"},
    {"no-utf8", 'u', NULL, "do not acknowledge the UTF-8 login feature"},
    {"access-token", 't', "TOKEN", "accept this token as a login"},
    {"log-rate", 'L', "BYTES", "simulate a cap on the log, in bytes a second"},
    {"connection-rate", 'C', "BYTES", "take bulk rows no faster than this on one connection"},
    {"delay", 'D', "MILLISECONDS", "simulate this round trip"},
    {"record", 'w', NULL, "write each connection's decrypted packets into DIR"},
    {"access-token-file", 'T', "FILE", "accept the token that this file holds at the time"},
    {"help", 'h', NULL, "show this text"},
};

struct client {
    struct session *session;
    bool is_at_gateway;
};

static _Noreturn void exit_with_usage(FILE *out, int status)
{
    fputs("Usage: tds-testserver --dir DIR [OPTION]...\n"
          "A stand-in for SQL Server. When it is ready it prints how to connect, as one line of JSON.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        fprintf(out, "  --%s %-*s %s\n", flags[i].name, 26 - (int)strlen(flags[i].name),
                flags[i].argument ? flags[i].argument : "", flags[i].help);
    exit(status);
}

static int parse_port(const char *text)
{
    char *end;
    long port = strtol(text, &end, 10);

    if (*end || end == text || port < 0 || port > UINT16_MAX)
        exit_with_usage(stderr, EXIT_USAGE);
    return (int)port;
}

static double parse_amount(const char *text, double most)
{
    char *end;
    double amount = strtod(text, &end);

    if (*end || !(amount > 0 && amount <= most))
        exit_with_usage(stderr, EXIT_USAGE);
    return amount;
}

static void apply_flag(struct settings *settings, int key)
{
    switch (key) {
    case 'd':
        settings->folder = optarg;
        break;
    case 'p':
        settings->port = parse_port(optarg);
        break;
    case 'x':
        settings->discards = true;
        break;
    case 's':
        settings->encryption = ENCRYPTION_STRICT;
        break;
    case 'n':
        settings->encryption = ENCRYPTION_NONE;
        break;
    case 'c':
        settings->certificate_name = optarg;
        break;
    case 'e':
        settings->is_certificate_expired = true;
        break;
    case 'r':
        settings->redirect_host = LOOPBACK;
        break;
    case 'R':
        settings->redirect_host = optarg;
        break;
    case 'u':
        settings->lacks_utf8 = true;
        break;
    case 't':
        settings->access_token = optarg;
        break;
    case 'L':
        settings->log_rate = parse_amount(optarg, HIGHEST_RATE);
        break;
    case 'C':
        settings->connection_rate = parse_amount(optarg, HIGHEST_RATE);
        break;
    case 'D':
        settings->delay = parse_amount(optarg, LONGEST_DELAY_MILLISECONDS) / 1000;
        break;
    case 'w':
        settings->records = true;
        break;
    case 'T':
        settings->access_token_file = optarg;
        break;
    case 'h':
        exit_with_usage(stdout, EXIT_SUCCESS);
    default:
        exit_with_usage(stderr, EXIT_USAGE);
    }
}

static struct settings parse_settings(int count, char **words)
{
    struct option options[COUNT_OF(flags) + 1] = {0};
    struct settings settings = {0};

    for (size_t i = 0; i < COUNT_OF(flags); i++)
        options[i] = (struct option){flags[i].name, flags[i].argument ? required_argument : no_argument, NULL,
                                     flags[i].key};
    for (int key; (key = getopt_long(count, words, "", options, NULL)) != -1;)
        apply_flag(&settings, key);
    if (!settings.folder || optind < count)
        exit_with_usage(stderr, EXIT_USAGE);
    return settings;
}

/* A `port` of 0 becomes the one that the system chose. */
static bool listen_on(int *port, struct pollfd *listener, struct error *error)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;

    *listener = (struct pollfd){.fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), .events = POLLIN};
    if (listener->fd < 0 || setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener->fd, (struct sockaddr *)&address, size) != 0 || listen(listener->fd, SOMAXCONN) != 0 ||
        getsockname(listener->fd, (struct sockaddr *)&address, &size) != 0)
        return error_from_errno(error, "cannot listen on " LOOPBACK " port %d", *port);
    *port = ntohs(address.sin_port);
    return true;
}

static bool open_folder(struct server *server, struct error *error)
{
    const char *given = server->settings.folder;

    umask(S_IRWXG | S_IRWXO);
    if ((mkdir(given, S_IRWXU) != 0 && errno != EEXIST) || !(server->settings.folder = realpath(given, NULL)))
        return error_from_errno(error, "cannot use the folder %s", given);
    server->store_path = memory_printf("%s/data.sqlite", server->settings.folder);
    return (server->tls = certificate_make_context(&server->settings, error)) != NULL;
}

/* The session that this opens stays, so that SQLite does not tidy up its log whenever a client leaves. */
static bool open_database_and_announce(struct server *server, struct error *error)
{
    struct session *keeper = session_open(server, -1);
    unsigned long long secret;

    keeper->is_detached = true;
    RAND_bytes((uint8_t *)&secret, sizeof secret);
    if (!store_open(keeper) || !catalog_prepare(keeper, arena_printf(&keeper->arena, "Pw-%016llx", secret)))
        return error_set(error, ERROR_FAILED, "cannot open %s: %s", server->store_path,
                         sqlite3_errmsg(keeper->store));

    json_t *description = json_pack(
        "{ss si ss ss ss ss}", "host", LOOPBACK, "port", server->settings.port, "user", ADMINISTRATOR,
        "password", store_text(keeper, "SELECT password FROM logins WHERE name=%Q", ADMINISTRATOR),
        "database", DATABASE_NAME, "ca_file",
        arena_printf(&keeper->arena, "%s/" AUTHORITY_FILE, server->settings.folder));
    bool is_written = json_dumpf(description, stdout, 0) == 0 && putchar('\n') != EOF && fflush(stdout) == 0;
    json_decref(description);
    return is_written || error_set(error, ERROR_FAILED, "cannot print how to connect");
}

static void *serve_client(void *argument)
{
    struct client *client = argument;
    const struct settings *settings = &client->session->server->settings;

    if (settings->records)
        client->session->link.recording = recording_open(settings->folder);
    if (login_accept(client->session, client->is_at_gateway))
        request_serve_all(client->session);
    session_close(client->session);
    charset_release();
    free(client);
    return NULL;
}

static void accept_client(struct server *server, int listener, bool is_gateway,
                          const pthread_attr_t *attributes)
{
    int socket = accept(listener, NULL, NULL);
    pthread_t thread;

    if (socket < 0)
        return;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    struct client *client = memory_zeroed(1, sizeof *client);
    *client = (struct client){session_open(server, socket), is_gateway};
    if (pthread_create(&thread, attributes, serve_client, client) != 0) {
        session_close(client->session);
        free(client);
    }
}

static _Noreturn void serve(struct server *server, struct pollfd *listeners, size_t count)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (;;) {
        poll(listeners, count, -1);
        for (size_t i = 0; i < count; i++)
            if (listeners[i].revents)
                accept_client(server, listeners[i].fd, i + 1 < count, &attributes);
    }
}

int main(int count, char **words)
{
    static struct server server = {.mutex = PTHREAD_MUTEX_INITIALIZER,
                                   .locks_changed = PTHREAD_COND_INITIALIZER,
                                   .faults.commits_until_loss = -1};
    struct settings *settings = &server.settings;
    struct pollfd listeners[2];
    struct error error = {0};

    *settings = parse_settings(count, words);
    setlocale(LC_CTYPE, "C.UTF-8"); /* for the case of letters beyond ASCII */
    signal(SIGPIPE, SIG_IGN);       // NOLINT(performance-no-int-to-ptr): the C library's macro
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    xmlInitParser();
    for (size_t i = 0; i < JOURNAL_COUNT; i++)
        server.journals[i] = json_array();
    if (open_folder(&server, &error) && listen_on(&settings->port, &listeners[0], &error) &&
        (!settings->redirect_host || listen_on(&settings->redirect_port, &listeners[1], &error)) &&
        open_database_and_announce(&server, &error))
        serve(&server, listeners, settings->redirect_host ? 2 : 1);
    fprintf(stderr, "tds-testserver: %s\n", error.message);
    return EXIT_FAILURE;
}
