/* FreeTDS as an independent reader and writer of bcp's files. Its file copy is called here as freebcp calls
 * it, since freebcp's own -n asks for the columns' types after it has dropped them. */
#include <sybdb.h>

#include "support/scene.h"

SCENE_SUITE(bcp_freetds);

static DBPROCESS *log_in(void)
{
    const char *settings =
        scene_text("[server]\nhost = %s\nport = %d\ntds version = 7.4\nencryption = require\n"
                   "client charset = UTF-8\n",
                   scene_server.host, scene_server.port);

    cr_assert_eq(dbinit(), SUCCEED);
    dbsetifile((char *)files_write_text("freetds.conf", settings));

    LOGINREC *login = dblogin();
    DBSETLUSER(login, scene_server.user);
    DBSETLPWD(login, scene_server.password);
    DBSETLDBNAME(login, scene_server.database);
    BCP_SETL(login, TRUE);

    DBPROCESS *process = dbopen(login, "server");
    dbloginfree(login);
    cr_assert(process);
    return process;
}

/* `types` are those of the native fields. */
static void freetds_copies(const char *table, int direction, const char *file, const int *types, int count,
                           bool native)
{
    DBPROCESS *process = log_in();
    DBINT rows = 0;

    cr_assert_eq(bcp_init(process, table, files_path(file), NULL, direction), SUCCEED);
    cr_assert_eq(bcp_columns(process, count), SUCCEED);
    for (int i = 1; i <= count; i++) {
        const BYTE *terminator = (const BYTE *)(i < count ? "\t" : "\n");

        cr_assert_eq(native ? bcp_colfmt(process, i, types[i - 1], -1, -1, NULL, -1, i)
                            : bcp_colfmt(process, i, SYBCHAR, 0, -1, terminator, 1, i),
                     SUCCEED);
    }
    cr_assert_eq(bcp_exec(process, &rows), SUCCEED);
    cr_expect_eq(rows, 2);
    dbclose(process);
    dbexit();
}

static void expect_rows(const char *table, const char *rows)
{
    expect_status(scene_run(table, "out", "again.dat"), 0);
    expect_text(scene_file("again.dat"), rows);
    scene_sql("DELETE FROM %s", table);
}

Test(bcp_freetds, each_reads_the_others_character_and_native_files)
{
    SCENE_SKIP_ON_BABELFISH("refuses FreeTDS's bulk rows");
    static const int types[] = {SYBINT4,     SYBINT8,   SYBBIT,  SYBMONEY, SYBFLT8,
                                SYBDATETIME, SYBBINARY, SYBCHAR, SYBTEXT};
    const char *table = scene_table(
        "a int not null primary key, b bigint null, c bit not null, d money null, "
        "e float not null, f datetime null, g varbinary(9) not null, h varchar(9) null, i text null");
    const char *rows = "1\t-9000000000\t1\t-1.5000\t0.1\t2024-02-29 01:02:03.457\t00FF\tcafé\tash\n"
                       "2\t7\t0\t0.0001\t-425.0\t1753-01-01 00:00:00.000\t0A\t\"a\"\tyew\n";

    files_write_text("rows.dat", rows);
    for (int native = 0; native < 2; native++) {
        const char *mode = native ? "-n" : "-c";

        expect_status(scene_run(table, "in", "rows.dat"), 0);
        /* FreeTDS writes text in its client's character set, but loads native text untranslated. */
        expect_status(scene_run(table, "out", "ours.dat", mode, "-C", native ? "RAW" : "65001"), 0);
        freetds_copies(table, DB_OUT, "theirs.dat", types, COUNT_OF(types), native);
        scene_sql("DELETE FROM %s", table);
        freetds_copies(table, DB_IN, "ours.dat", types, COUNT_OF(types), native);
        expect_rows(table, rows);
        expect_status(scene_run(table, "in", "theirs.dat", mode), 0);
        expect_rows(table, rows);
    }
}
