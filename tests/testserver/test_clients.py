"""freebcp, tsql and python3-tds against the test server."""

import os
import socket
import ssl
import subprocess
import tempfile
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytds
from fixture import Server, ServerTest, TlsError, load, run

INDIA = timezone(timedelta(minutes=330))
GUID = "00112233-4455-6677-8899-AABBCCDDEEFF"
VALUES = [
    ("bit", "1", True),
    ("tinyint", "255", 255),
    ("smallint", "-32768", -32768),
    ("int", "-7", -7),
    ("bigint", "9223372036854775807", 2**63 - 1),
    ("decimal(5,2)", "-123.45", Decimal("-123.45")),
    ("numeric(38,10)", "9" * 28 + ".0000000001", Decimal("9" * 28 + ".0000000001")),
    ("money", "-5000000000.1234", Decimal("-5000000000.1234")),
    ("smallmoney", "-1.5", Decimal("-1.5")),
    ("real", "1.25", 1.25),
    ("float", "-0.1", -0.1),
    ("date", "2031-05-06", date(2031, 5, 6)),
    ("time(3)", "07:08:09.125", time(7, 8, 9, 125000)),
    ("datetime2(6)", "2031-05-06 07:08:09.123456", datetime(2031, 5, 6, 7, 8, 9, 123456)),
    ("datetime", "1899-05-06 07:08:09.453", datetime(1899, 5, 6, 7, 8, 9, 453000)),
    ("smalldatetime", "2031-05-06 07:08", datetime(2031, 5, 6, 7, 8)),
    ("uniqueidentifier", GUID, UUID(GUID)),
    ("char(4)", "ab", "ab  "),
    ("varchar(9)", "fig", "fig"),
    ("nchar(3)", "ab", "ab "),
    ("nvarchar(max)", "yew" * 5000, "yew" * 5000),
    ("text", "oak", "oak"),
]
COLUMNS = ", ".join(f"c{i} {kind}" for i, (kind, _, _) in enumerate(VALUES))
TEXTS = [text for _, text, _ in VALUES]
STORED = [tuple(value for _, _, value in VALUES), (None,) * len(VALUES)]


def freetds(server, *command, text=""):
    given = server.given
    settings = Path(server.folder, "freetds.conf")
    settings.write_text(
        f"[server]\nhost = {given['host']}\nport = {given['port']}\ntds version = 7.4\n"
        f"encryption = require\nca file = {given['ca_file']}\ncheck certificate hostname = yes\n"
    )
    return subprocess.run(
        [*command, "-S", "server", "-U", given["user"], "-P", given["password"]],
        env={"PATH": os.environ["PATH"], "FREETDSCONF": str(settings), "LANG": "C.UTF-8"},
        input=text,
        text=True,
        capture_output=True,
        check=False,
    )


class Clients(ServerTest):
    def test_freebcp_loads_and_reads_a_table(self):
        table = self.table(COLUMNS)
        given, taken = Path(self.server.folder, "given"), Path(self.server.folder, "taken")
        given.write_text("\t".join(TEXTS) + "\n" + "\t" * (len(VALUES) - 1) + "\n")
        freetds(self.server, "freebcp", table, "in", given, "-c")
        self.assertEqual(self.sql(f"SELECT * FROM {table}"), STORED)
        freetds(self.server, "freebcp", table, "out", taken, "-c", "-T", "100000")
        fields = taken.read_text().splitlines()[0].split("\t")
        self.assertEqual(fields[:8] + fields[-2:], TEXTS[:8] + TEXTS[-2:])  # it spells the others its own way

    def test_text_that_python_loads_is_converted_by_the_server(self):
        table = self.table(COLUMNS.replace("nvarchar(max)", "ntext"))
        load(self.connection, table, [[text[:30] if "yew" in text else text for text in TEXTS]])
        self.assertEqual(self.sql(f"SELECT * FROM {table}")[0][:-2], STORED[0][:-2])

    def test_parameters_come_back_unchanged(self):
        values = (7, "Ж😀", Decimal("-1.50"), 0.1, date(1, 1, 1), datetime(2031, 1, 1, 1, tzinfo=INDIA))
        self.assertEqual(self.sql("SELECT " + ", ".join(["%s"] * len(values)), values), [values])

    def test_tsql_reads_each_code_page(self):
        table = self.table(
            "a varchar(9), b varchar(9) COLLATE Cyrillic_General_CI_AS,"
            " c varchar(9) COLLATE Latin1_General_100_CI_AS_SC_UTF8"
        )
        self.sql(f"INSERT {table} VALUES (N'é€', N'Жук', N'😀')")
        self.assertIn("é€\tЖук\t😀", freetds(self.server, "tsql", text=f"SELECT * FROM {table}\ngo\n").stdout)

    def test_discarded_rows_are_counted_once_committed(self):
        connection = self.start("--discard").connect()
        run(connection, "CREATE TABLE t (a int)")
        load(connection, "t", [["1"]] * 3)
        run(connection, "BEGIN TRAN")
        load(connection, "t", [["1"]] * 5)
        run(connection, "ROLLBACK")
        self.assertEqual(run(connection, "SELECT COUNT_BIG(*) FROM t"), [(3,)])
        self.assertEqual(run(connection, "SELECT rows FROM sys.partitions"), [(3,)])
        self.assertEqual(run(connection, "IF EXISTS (SELECT * FROM t) SELECT 1"), [(1,)])
        for most, count in (2, 2), (9, 3):
            query = f"SELECT COUNT_BIG(*) FROM (SELECT TOP ({most}) 1 AS one FROM t) AS some_rows"
            self.assertEqual(run(connection, query), [(count,)])
        self.assertEqual(run(connection, "SELECT * FROM t"), [])


class Connections(ServerTest):
    def test_data_and_credentials_outlive_a_kill(self):
        with tempfile.TemporaryDirectory() as folder:
            first = Server(folder)
            run(first.connect(), "CREATE TABLE t (a int); INSERT t VALUES (4)")
            authority = Path(first.given["ca_file"]).read_bytes()
            first.stop()
            second = Server(folder)
            self.assertEqual(run(second.connect(password=first.given["password"]), "SELECT a FROM t"), [(4,)])
            self.assertEqual(Path(second.given["ca_file"]).read_bytes(), authority)
            second.stop()

    def test_wrong_password_and_missing_encryption_are_refused(self):
        self.assert_error(18456, self.server.connect, password="wrong")
        self.assertRaises(pytds.Error, self.server.connect, cafile=None)

    def test_bad_certificates_do_not_pass(self):
        self.assertRaises(TlsError, self.start("--certificate-expired").connect)
        self.assertRaises(pytds.Error, self.start("--certificate-name", "*.example.test").connect)

    def test_gateway_sends_the_client_on(self):
        connection = self.start("--redirect").connect()
        self.assertEqual(run(connection, "SELECT COUNT(*) FROM sys.test_logins"), [(2,)])

    def test_packet_size_has_a_ceiling_under_tls(self):
        self.server.connect(blocksize=32767)
        self.assertEqual(self.sql("SELECT MAX(packet_size) FROM sys.test_logins"), [(16383,)])

    def test_strict_server_starts_with_tls(self):
        given = self.start("--strict").given
        context = ssl.create_default_context(cafile=given["ca_file"])
        context.set_alpn_protocols(["tds/8.0"])
        plain = socket.create_connection((given["host"], given["port"]))
        with context.wrap_socket(plain, server_hostname="localhost") as secure:
            self.assertEqual((secure.version(), secure.selected_alpn_protocol()), ("TLSv1.3", "tds/8.0"))
