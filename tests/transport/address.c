#include "fixture.h"

#include <pthread.h>
#include <sys/socket.h>

#include "transport/browser.h"

Test(address, every_spelling_is_understood)
{
    static const struct {
        const char *text;
        struct address address;
    } cases[] = {
        {"db.example", {"db.example", "", 0}},
        {"TCP:db.example,3342", {"db.example", "", 3342}},
        {" db , 65535 ", {"db", "", 65535}},
        {"db\\SALES", {"db", "SALES", 0}},
        {"tcp:db\\SALES,1500", {"db", "SALES", 1500}},
        {"::1,1500", {"::1", "", 1500}},
        {"[fe80::1]", {"fe80::1", "", 0}},
        {".\\EXPRESS", {"localhost", "EXPRESS", 0}},
        {"(local)", {"localhost", "", 0}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct address address;

        cr_assert(address_parse(cases[i].text, &address, &fixture.error), "%s", fixture.error.message);
        cr_assert_str_eq(address.host, cases[i].address.host);
        cr_assert_str_eq(address.instance, cases[i].address.instance);
        cr_assert_eq(address.port, cases[i].address.port);
    }
}

Test(address, anything_else_is_a_usage_error)
{
    static const char *const cases[] = {"",         "tcp:",          ",1433",      "db,",     "db,0",
                                        "db,65536", "db,4294968729", "db,x",       "db:1433", "np:db",
                                        "db\\",     "a b",           "db\nport=1", "db\nx"};
    struct address address;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_expect_error(address_parse(cases[i], &address, &fixture.error), ERROR_USAGE, "host,port");
        cr_assert_null(strchr(fixture.error.message, '\n'));
    }
}

Test(address, a_connection_string_is_refused_without_its_password)
{
    static const char *const cases[] = {"Server=db,1433;User ID=u;Password=hunter2", "db;Pwd=hunter2",
                                        "mssql://u:hunter2@db"};
    struct address address;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_expect_error(address_parse(cases[i], &address, &fixture.error), ERROR_USAGE, "host,port");
        cr_assert_null(strstr(fixture.error.message, "hunter"));
    }
}

static int browser;

/* Answers one question about the instance SALES. */
static void *answer_once(void *answer)
{
    struct sockaddr_storage asker;
    socklen_t size = sizeof asker;
    char question[64];

    if (recvfrom(browser, question, sizeof question, 0, (struct sockaddr *)&asker, &size) == 7 &&
        memcmp(question, "\4SALES", 7) == 0)
        sendto(browser, answer, strlen(answer), 0, (struct sockaddr *)&asker, size);
    return NULL;
}

static bool ask_browser(const char *answer, struct address *address)
{
    struct patience patience = patience_of(NULL, 30);
    pthread_t thread;
    int port;

    *address = (struct address){"127.0.0.1", "SALES", 0};
    browser = fixture_bind(SOCK_DGRAM, &port);
    cr_assert_eq(pthread_create(&thread, NULL, answer_once, (void *)answer), 0);
    bool found = browser_complete(address, (unsigned)port, &patience, &fixture.error);
    pthread_join(thread, NULL);
    return found;
}

Test(address, browser_gives_an_instances_port)
{
    struct address address;

    cr_assert(ask_browser("\5..ServerName;tcp;InstanceName;SALES;np;pipe;tcp;49731;;", &address));
    cr_assert_eq(address.port, 49731);
}

Test(address, instance_without_tcp_is_explained)
{
    struct address address;

    fixture_expect_error(ask_browser("\5..ServerName;DB;InstanceName;SALES;np;pipe;;", &address),
                         ERROR_FAILED, "enable TCP/IP");
}
