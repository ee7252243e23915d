"""Compares the bulk inserts in two folders of recordings, FOLDER/parbcp and FOLDER/sqlbulkcopy.

Each known difference is a rewrite of what SqlBulkCopy sent. After the rewrites, all bytes must be equal.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

SQL_BATCH, BULK_LOAD = 0x01, 0x07
PACKET_HEADER_SIZE, BATCH_HEADERS_SIZE = 8, 22
LAST_PACKET = 0x01
LAST_COLUMN_NAME = b"\x06" + "sample".encode("utf-16-le")


class Insert(NamedTuple):
    statement: bytes
    metadata: bytes
    rows: bytes
    done: bytes


class Difference(NamedTuple):
    types: str  # a pattern for the declarations that it concerns
    part: str
    pattern: bytes
    replacement: bytes | Callable[[re.Match[bytes]], bytes]
    reason: str


def without_byte_order_mark(chunk: re.Match[bytes]) -> bytes:
    return (int.from_bytes(chunk[1], "little") - 2).to_bytes(4, "little")


DIFFERENCES = [
    Difference("", "statement", rb"(?<=\] )\w+", lambda name: name[0].lower(), "case of type names"),
    Difference("", "statement", rb"^insert bulk|with(?= \()", lambda it: it[0].upper(), "case of keywords"),
    Difference("", "done", rb"\Z", bytes(4), "DONE's row count has 8 bytes"),
    Difference("numeric", "statement", rb"decimal", b"numeric", "numeric is declared as numeric"),
    Difference("decimal", "metadata", rb"\x6c(?=\x11..\Z)", b"\x6a", "decimal is sent as DECIMALN"),
    Difference("xml", "statement", rb"xml", b"nvarchar(max)", "xml is declared as it is sent"),
    Difference("xml", "rows", rb"(....)\xff\xfe(?=<)", without_byte_order_mark, "no byte order mark"),
    Difference("sql_variant", "rows", rb"(?<=\xe7\x07.{5})..", b"\x40\x1f", "base type is nvarchar(4000)"),
]


def client_messages(recording: Path) -> Iterator[tuple[int, bytes]]:
    message = b""
    for line in recording.read_text().splitlines():
        if line.startswith(">"):
            packet = bytes.fromhex(line[1:])
            message += packet[PACKET_HEADER_SIZE:]
            if packet[1] & LAST_PACKET:
                yield packet[0], message
                message = b""


def inserts_by_table(folder: Path) -> dict[str, Insert]:
    inserts = {}
    for recording in folder.iterdir():
        statement = ""
        for kind, message in client_messages(recording):
            if kind == SQL_BATCH:
                statement = message[BATCH_HEADERS_SIZE:].decode("utf-16-le")
            elif kind == BULK_LOAD:
                metadata, _, rest = message.partition(LAST_COLUMN_NAME)
                done = rest.rindex(b"\xfd")
                table = re.findall(r"sample_\d+", statement)[0]
                inserts[table] = Insert(statement.encode(), metadata, rest[:done], rest[done:])
    return inserts


def rewrite(declaration: str, part: str, sent: bytes, seen: Counter[str]) -> bytes:
    for difference in DIFFERENCES:
        if difference.part == part and declaration.startswith(difference.types):
            before, sent = sent, re.sub(difference.pattern, difference.replacement, sent, flags=re.DOTALL)
            seen[difference.reason] += sent != before
    return sent


def main(folder: Path) -> int:
    ours, theirs = inserts_by_table(folder / "parbcp"), inserts_by_table(folder / "sqlbulkcopy")
    tables = [line.split("|") for line in (folder / "tables").read_text().splitlines()]
    seen: Counter[str] = Counter()
    unexplained = 0

    for table, declaration in tables:
        for part, our, their in zip(Insert._fields, ours[table], theirs[table], strict=True):
            if our != rewrite(declaration, part, their, seen):
                print(f"{declaration}: {part}\n  parbcp      {our!r}\n  SqlBulkCopy {their!r}")
                unexplained += 1

    rows = sum(len(path.read_bytes().splitlines()) for path in (folder / "rows").iterdir())
    print(f"{len(tables)} tables, {rows} rows, {unexplained} unexplained differences. Known ones, by tables:")
    for difference in DIFFERENCES:
        print(f"{seen[difference.reason]:5}  {difference.part}: {difference.reason}")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
