"""Starts tds-testserver, and talks to it through python3-tds."""

import json
import os
import subprocess
import tempfile
import time
import unittest
import uuid

import OpenSSL  # type: ignore[import]  # Debian has no stubs for it
import pytds

TlsError = OpenSSL.SSL.Error


class Server:
    def __init__(self, folder, *flags):
        command = [os.environ["TDS_TESTSERVER"], "--dir", folder, *flags]
        self.process = subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *command], stdout=subprocess.PIPE)
        self.folder = folder
        assert self.process.stdout
        self.given = json.loads(self.process.stdout.readline())

    def connect(self, **changes):
        given = self.given
        settings = {
            "port": given["port"],
            "database": given["database"],
            "user": given["user"],
            "password": given["password"],
            "cafile": given["ca_file"],
            "autocommit": True,
            "timeout": 60,
            "disable_connect_retry": True,
        }
        return pytds.connect(given["host"], **settings | changes)

    def stop(self):
        has_crashed = self.process.poll() is not None
        self.process.kill()
        self.process.communicate()
        assert not has_crashed


def run(connection, sql, parameters=None):
    """The rows of the batch's last result."""
    rows = []
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        while True:
            if cursor.description:
                rows = [tuple(row) for row in cursor.fetchall()]
            if not cursor.nextset():
                return rows


def load(connection, table, rows, **hints):
    with connection.cursor() as cursor:
        cursor.copy_to(table_or_view=table, data=rows, **hints)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class ServerTest(unittest.TestCase):
    """Each test has a server of its own, and a connection that faults spare."""

    def setUp(self):
        self.server = self.start()
        self.connection = self.server.connect()

    def start(self, *flags):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        server = Server(folder.name, *flags)
        self.addCleanup(server.stop)
        return server

    def sql(self, sql, parameters=None):
        return run(self.connection, sql, parameters)

    def table(self, columns):
        name = f"t{uuid.uuid4().hex}"
        self.sql(f"CREATE TABLE {name} ({columns})")
        return name

    def count(self, table):
        return self.sql(f"SELECT COUNT(*) FROM {table}")[0][0]

    def assert_error(self, number, action, *arguments, **keywords):
        with self.assertRaises(pytds.DatabaseError) as caught:
            action(*arguments, **keywords)
        self.assertEqual(caught.exception.number, number, caught.exception)
        return caught.exception
