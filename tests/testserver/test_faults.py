"""Transactions beside one another, and the faults that tests can arm."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytds
from fixture import ServerTest, TlsError, load, run, wait_until

BROKEN = (pytds.Error, OSError, TlsError)
LOCK = "DECLARE @r int; EXEC @r = sp_getapplock N'{}', '{}', @LockTimeout = {}; SELECT @r"
BLOCKERS = "SELECT blocking_session_id FROM sys.dm_exec_requests WHERE blocking_session_id > 0"


class Locks(ServerTest):
    def begin(self):
        connection = self.server.connect()
        run(connection, "BEGIN TRAN")
        return connection

    def test_rows_show_only_when_committed(self):
        table = self.table("a int")
        writer = self.server.connect(autocommit=False)
        load(writer, table, [["1"]])
        self.assertEqual(self.count(table), 0)
        writer.commit()
        self.assertEqual(self.count(table), 1)

    def test_shared_locks_admit_each_other_but_no_exclusive_one(self):
        holders = self.begin(), self.begin()
        for holder in holders:
            self.assertEqual(run(holder, LOCK.format("x", "Shared", 0)), [(0,)])
        self.assertEqual(run(self.begin(), LOCK.format("x", "Exclusive", 10)), [(-1,)])

    def test_deadlock_has_one_victim_and_names_the_blocker(self):
        table = self.table("a int")
        locker, writer = self.begin(), self.begin()
        run(locker, LOCK.format("x", "Exclusive", 0))
        run(writer, f"INSERT {table} VALUES (1)")
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(run, writer, LOCK.format("x", "Exclusive", -1))
            wait_until(lambda: self.sql(BLOCKERS))
            self.assertEqual(self.sql(BLOCKERS), run(locker, "SELECT @@SPID"))
            self.assert_error(1205, run, locker, f"INSERT {table} VALUES (2)")
            self.assertEqual(waiting.result(), [(1,)])


class Faults(ServerTest):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE t (a int)")

    def commit_row(self):
        connection = self.server.connect(appname="loader")
        run(connection, "BEGIN TRAN")
        load(connection, "t", [["1"]])
        with connection.cursor() as cursor:
            cursor._session.submit_plain_query("COMMIT")  # execute() would reconnect and send it again
            cursor._session.process_simple_request()

    def test_cuts_before_the_commit_store_nothing(self):
        for fault in "'bulk', 'cut', @bytes = 5", "'commit', 'cut'", "'receive', 'cut', @bytes = 300":
            with self.subTest(fault):
                self.sql(f"EXEC sp_test_fault {fault}")
                self.assertRaises(BROKEN, self.commit_row)
        self.commit_row()
        self.assertEqual(self.count("t"), 1)
        self.assertEqual(self.count("sys.test_faults"), 3)

    def test_cut_after_the_commit_keeps_the_rows(self):
        self.sql("EXEC sp_test_fault 'commit', 'cut_after', @skip = 1")
        self.commit_row()
        self.assertRaises(BROKEN, self.commit_row)
        self.assertEqual(self.count("t"), 2)

    def test_late_commit_lands_after_the_cut(self):
        self.sql("EXEC sp_test_fault 'commit', 'late', @seconds = 0.05")
        self.assertRaises(BROKEN, self.commit_row)
        wait_until(lambda: self.count("t") == 1)

    def test_lost_commit_takes_the_later_ones_with_it(self):
        self.sql("EXEC sp_test_fault 'commit', 'lose', @skip = 1, @commits = 1")
        for expected in 1, 2, 1, 2:
            self.commit_row()
            self.assertEqual(self.count("t"), expected)

    def test_restart_refuses_logins_until_it_is_over(self):
        self.sql("EXEC sp_test_fault 'bulk', 'restart', @seconds = 3600")
        self.assertRaises(BROKEN, self.commit_row)
        self.assert_error(40613, self.commit_row)
        self.sql("EXEC sp_test_reset")
        self.commit_row()

    def test_stall_ends_when_the_client_leaves(self):
        self.sql("EXEC sp_test_fault 'commit', 'stall', @seconds = 3600")
        with ThreadPoolExecutor() as pool:
            stalled = pool.submit(self.commit_row)
            wait_until(lambda: self.count("sys.test_faults"))
            self.sql("KILL {}".format(*self.sql("SELECT session_id FROM sys.test_faults")[0]))
            self.assertRaises(BROKEN, stalled.result)
        self.sql("INSERT t VALUES (2)")
        self.assertEqual(self.sql("SELECT a FROM t"), [(2,)])

    def test_any_error_can_be_raised_and_is_recorded(self):
        self.sql("EXEC sp_test_fault 'bulk', 'error', @number = 9002, @severity = 17, @text = 'Log full.'")
        error = self.assert_error(9002, self.commit_row)
        self.assertEqual((error.severity, error.text), (17, "Log full."))
        self.assertEqual(
            self.sql("SELECT table_name, rows, error_number FROM sys.test_bulk_batches"), [("t", 1, 9002)]
        )

    def test_chaos_repeats_with_its_seed(self):
        def faults_drawn():
            self.sql("EXEC sp_test_reset; EXEC sp_test_chaos @seed = 3, @rate = 0.4, @seconds = 0")
            for _ in range(12):
                with contextlib.suppress(*BROKEN):
                    self.commit_row()
            return self.sql("SELECT point, action FROM sys.test_faults ORDER BY id")

        first = faults_drawn()
        self.assertTrue(first)
        self.assertEqual(faults_drawn(), first)
