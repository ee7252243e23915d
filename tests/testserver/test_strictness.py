"""Messages written by hand, which the real server would refuse."""

import socket
import struct

from fixture import ServerTest, run

SQL, ATTENTION, BULK, LOGIN, PRELOGIN = 0x01, 0x06, 0x07, 0x10, 0x12
LAST, ABANDONED = 0x01, 0x03
ERROR_TOKEN = 0xAA
DONE = b"\xfd" + bytes(12)
INT = b"\x26\x04"
ONE = b"\xd1\x04\x01\0\0\0"
LATIN = bytes.fromhex("0904d00034")

# The column, its TYPE_INFO, what follows COLMETADATA, and the error.
CASES = [
    ("int", INT, ONE + DONE, 0),
    ("int", INT, ONE, 0),
    ("int NOT NULL", INT, ONE, 4816),
    ("bigint", INT, ONE, 4816),
    ("xml", b"\xf1\0", b"", 4816),
    ("int", INT, b"\xd1\x02\x01\0", 4815),
    ("int", INT, ONE[:-1], 4804),
    ("int", INT, b"\xd2\x01" + DONE, 4804),
    ("int", INT, ONE + DONE + ONE, 4804),
    ("varchar(2)", b"\xa7\x02\0" + LATIN, b"\xd1\x03\0abc", 4815),
    ("nvarchar(2)", b"\xe7\x04\0" + LATIN, b"\xd1\x03\0abc", 4895),
    ("varbinary(max)", b"\xa5\xff\xff", b"\xd1" + struct.pack("<QIBI", 2, 1, 0, 0), 4897),
    ("float", b"\x6d\x08", b"\xd1\x08" + struct.pack("<d", float("inf")), 4896),
    ("decimal(2,0)", b"\x6a\x05\x02\0", b"\xd1\x05\x01" + struct.pack("<I", 100), 4896),
    ("date", b"\x28", b"\xd1\x03" + (3652059).to_bytes(3, "little"), 4896),
    ("time(0)", b"\x29\0", b"\xd1\x03" + (86400).to_bytes(3, "little"), 4896),
    ("datetime", b"\x6f\x08", b"\xd1\x08" + struct.pack("<iI", -53691, 0), 4896),
]


def metadata(type_info):
    return b"\x81" + struct.pack("<HIH", 1, 0, 1) + type_info + b"\0"


def error_of(answer):
    return struct.unpack_from("<i", answer, 3)[0] if answer[0] == ERROR_TOKEN else 0


class RawClient:
    def __init__(self, given):
        self.stream = socket.create_connection((given["host"], given["port"])).makefile("rwb")
        self.ask(PRELOGIN, struct.pack(">BHHB6x", 0, 6, 6, 0xFF))
        user = given["user"].encode("utf-16-le")
        password = bytes(
            (byte << 4 & 0xF0 | byte >> 4) ^ 0xA5 for byte in given["password"].encode("utf-16-le")
        )
        places = (94, len(user) // 2, 94 + len(user), len(password) // 2)
        self.ask(
            LOGIN,
            struct.pack("<II32x4H46x", 94 + len(user + password), 0x74000004, *places) + user + password,
        )

    def send(self, kind, payload, status=LAST):
        self.stream.write(struct.pack(">BBH4x", kind, status, 8 + len(payload)) + payload)
        self.stream.flush()

    def ask(self, kind, payload, status=LAST):
        self.send(kind, payload, status)
        return self.read()

    def read(self):
        return self.stream.read(struct.unpack(">2xH4x", self.stream.read(8))[0] - 8)

    def send_sql(self, text):
        self.send(SQL, struct.pack("<IIHQI", 22, 18, 2, 0, 1) + text.encode("utf-16-le"))

    def sql(self, text):
        self.send_sql(text)
        return self.read()


class Strictness(ServerTest):
    def setUp(self):
        self.server = self.start("--no-encryption")
        self.connection = self.server.connect(cafile=None)
        self.client = RawClient(self.server.given)

    def begin_load(self):
        table = self.table("a int")
        self.client.sql(f"INSERT BULK {table} (a int)")
        return table

    def test_malformed_rows_get_their_errors_stored_or_not(self):
        for server in self.server, self.start("--no-encryption", "--discard"):
            connection = server.connect(cafile=None)
            for column, type_info, rows, number in CASES:
                with self.subTest(column=column, rows=rows):
                    run(connection, f"DROP TABLE IF EXISTS t; CREATE TABLE t (a {column})")
                    client = RawClient(server.given)
                    client.sql(f"INSERT BULK t (a {column})")
                    self.assertEqual(error_of(client.ask(BULK, metadata(type_info) + rows)), number)
                    self.assertEqual(run(connection, "SELECT COUNT(*) FROM t"), [(0 if number else 1,)])

    def test_short_packet_ends_the_connection(self):
        self.begin_load()
        self.assertEqual(error_of(self.client.ask(BULK, metadata(INT), status=0)), 4002)
        self.assertEqual(self.client.stream.read(), b"")

    def test_abandoned_message_stores_nothing(self):
        table = self.begin_load()
        self.assertEqual(self.client.ask(BULK, metadata(INT) + ONE, ABANDONED)[:2], b"\xfd\x02")
        self.assertEqual(self.count(table), 0)
        self.assertEqual(error_of(self.client.sql("SELECT 1")), 0)

    def test_statement_in_place_of_rows_is_refused(self):
        self.begin_load()
        self.assertEqual(error_of(self.client.sql("SELECT 1")), 4022)

    def test_request_must_name_the_open_transaction(self):
        self.client.sql("BEGIN TRAN")
        self.assertEqual(error_of(self.client.sql("SELECT 1")), 3989)

    def test_attention_ends_a_wait(self):
        self.client.send_sql("WAITFOR DELAY '01:00:00'")
        self.client.ask(ATTENTION, b"")
        self.assertEqual(self.client.read()[:2], b"\xfd\x20")
