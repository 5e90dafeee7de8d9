"""The database's tables."""

from collections.abc import Sequence

APPLICATION_ID = int.from_bytes(b"Hand")
_PUNCHES = "('punch', 'punch placed', 'punch imported', 'punch added')"
_SINCE, _UNTIL = (f"json_extract(NEW.details, '$.{end}')" for end in ("since", "until"))
_STANDS = "json_extract(NEW.details, '$.overruled') IS NULL"
_UNLOCK = f"""DELETE FROM late WHERE at >= {_SINCE} AND at < {_UNTIL};
    DELETE FROM locks WHERE until > {_SINCE} AND since < {_UNTIL};"""
_IS_LATE = f"""outcome IN {_PUNCHES} AND person NOT NULL AND at >= {_SINCE} AND at < {_UNTIL}
    AND NOT EXISTS (
        SELECT 1 FROM events AS void INDEXED BY time_cards
        WHERE void.person = events.person AND void.at = events.at AND void.outcome = 'voided'
            AND json_extract(void.details, '$.punch') = events.sequence
    )"""
_SHARED_OF_A_PERSON = (
    "id, name, level, enabled, entry, hand, card, pin, threshold, schedule, valid_from,"
    " valid_until, payroll_id, door_groups, enrolment"
)

# A released migration never changes. The database's user_version counts those applied.
MIGRATIONS: Sequence[Sequence[str]] = (
    (
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE terminal (
            epoch TEXT NOT NULL,
            link BLOB NOT NULL,
            key_check BLOB,  -- tells the master key from any other
            last_trusted TEXT,
            invitation TEXT,
            unscrubbed INTEGER NOT NULL DEFAULT 0,
            swept TEXT,
            unfinished TEXT NOT NULL DEFAULT '[]',  -- the large changes to hours that are part done
            console_code TEXT,
            door TEXT,  -- its name in a site
            people INTEGER NOT NULL DEFAULT 0,  -- these two spare a count of every row
            enrolled INTEGER NOT NULL DEFAULT 0
        ) STRICT""",
        "INSERT INTO terminal (epoch, link) VALUES (lower(hex(randomblob(16))), x'')",
        """CREATE TABLE schedules (
            name TEXT PRIMARY KEY COLLATE NOCASE,
            hours TEXT NOT NULL,
            unlocks INTEGER NOT NULL,
            rings INTEGER NOT NULL
        ) STRICT""",
        "CREATE TABLE holidays (day TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT",
        """CREATE TABLE door_groups (
            name TEXT PRIMARY KEY COLLATE NOCASE, doors TEXT NOT NULL, restricted INTEGER NOT NULL
        ) STRICT""",
        # Whoever has been removed keeps a row, with no folded ID, so that their events have a name.
        """CREATE TABLE people (
            id TEXT NOT NULL,
            name TEXT NOT NULL,
            level INTEGER NOT NULL,
            enabled INTEGER NOT NULL,
            entry TEXT NOT NULL,
            hand TEXT NOT NULL,
            card TEXT UNIQUE,
            pin BLOB,
            threshold INTEGER NOT NULL,
            schedule TEXT,  -- in a site, it may arrive later, or have gone
            valid_from TEXT,
            valid_until TEXT,
            payroll_id TEXT COLLATE NOCASE,
            door_groups TEXT,
            uuid TEXT PRIMARY KEY,
            enrolment TEXT,  -- random, and new whenever a template is made or destroyed
            folded_id TEXT UNIQUE,
            last_seen TEXT,  -- only while they have a template
            -- So that 9 comes before 10.
            rank TEXT AS (char(65 + length(ltrim(id, '0'))) || lower(ltrim(id, '0')))
        ) STRICT""",
        "CREATE INDEX people_by_id ON people (id)",
        "CREATE INDEX people_in_order ON people (rank)",
        "CREATE INDEX people_with_authority ON people (level) WHERE level > 0",
        "CREATE INDEX people_by_payroll_id ON people (payroll_id) WHERE payroll_id NOT NULL",
        "CREATE INDEX people_by_use ON people (last_seen) WHERE last_seen NOT NULL",
        "CREATE INDEX people_by_expiry ON people (valid_until) WHERE last_seen NOT NULL",
        """CREATE TRIGGER person_is_counted AFTER INSERT ON people
        BEGIN UPDATE terminal SET people = people + (NEW.folded_id NOT NULL); END""",
        """CREATE TRIGGER person_is_recounted AFTER UPDATE OF folded_id, last_seen ON people
        BEGIN UPDATE terminal SET
            people = people + (NEW.folded_id NOT NULL) - (OLD.folded_id NOT NULL),
            enrolled = enrolled + (NEW.last_seen NOT NULL) - (OLD.last_seen NOT NULL);
        END""",
        # Not FTS5, which would keep a forgotten name in its index.
        """CREATE TABLE name_words (word TEXT, person TEXT, PRIMARY KEY (word, person))
        STRICT, WITHOUT ROWID""",
        # Rows are only added at the end and overwritten in place. SQLite then never moves one,
        # which could leave a copy behind.
        "CREATE TABLE template_keys (slot INTEGER PRIMARY KEY, wrapped BLOB NOT NULL) STRICT",
        # Each write replaces its row, so a reader can ask for what has changed since a revision.
        # A destroyed template leaves one with no slot.
        """CREATE TABLE templates (
            revision INTEGER PRIMARY KEY AUTOINCREMENT,
            person TEXT NOT NULL UNIQUE REFERENCES people,
            slot INTEGER REFERENCES template_keys,
            sealed BLOB
        ) STRICT""",
        """CREATE TABLE tries (
            claim BLOB NOT NULL UNIQUE,
            failures INTEGER NOT NULL,
            utc TEXT NOT NULL,
            clock_source INTEGER NOT NULL,
            boot_id TEXT NOT NULL,
            monotonic REAL NOT NULL
        ) STRICT""",
        """CREATE TABLE events (
            sequence INTEGER PRIMARY KEY AUTOINCREMENT,
            epoch TEXT NOT NULL,
            utc TEXT NOT NULL,
            clock_source INTEGER NOT NULL,
            boot_id TEXT NOT NULL,
            monotonic REAL NOT NULL,
            outcome TEXT NOT NULL,
            person TEXT,
            details TEXT NOT NULL,
            actor TEXT,
            seal BLOB NOT NULL,
            door TEXT NOT NULL DEFAULT '',  -- these two, if it came from another terminal
            origin TEXT,
            -- The same at every terminal. Boot and seal set apart two copies of one SD card.
            key TEXT AS (ifnull(origin, printf(
                '%.8s%.8s-%010d-%.8s', epoch, boot_id, sequence, lower(hex(seal))
            ))),
            -- Its place on a time card. Derived, so that it cannot differ from what is sealed.
            at INTEGER AS (CAST(strftime('%s', CASE
                WHEN outcome = 'punch' THEN iif(clock_source, substr(utc, 1, 19), NULL)
                WHEN outcome IN ('punch placed', 'punch imported', 'punch added', 'punch approved',
                    'leave added', 'voided', 'hours approved') THEN json_extract(details, '$.at')
            END) AS INTEGER))
        ) STRICT""",
        "CREATE INDEX time_cards ON events (person, at) WHERE at NOT NULL",
        "CREATE INDEX events_of_a_person ON events (person) WHERE person NOT NULL",
        "CREATE INDEX events_by_outcome ON events (outcome)",
        "CREATE INDEX events_by_time ON events (utc)",
        "CREATE UNIQUE INDEX events_by_key ON events (key)",
        "CREATE INDEX events_by_door ON events (door)",
        """CREATE INDEX suspensions ON events (door, outcome)
        WHERE outcome IN ('all clear', 'lockdown', 'tamper', 'tamper excused')""",
        *(
            f"""CREATE TRIGGER events_refuse_{name} BEFORE {change} ON events {condition}
            BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END"""
            for name, change, condition in (
                ("update", "UPDATE", ""),
                ("delete", "DELETE", ""),
                ("replace", "INSERT", "WHEN NEW.sequence IN (SELECT sequence FROM events)"),
            )
        ),
        # Punches that still have only an untrusted clock's time, and so no place on a time card.
        "CREATE TABLE unplaced (sequence INTEGER PRIMARY KEY, person TEXT, boot_id TEXT) STRICT",
        "CREATE INDEX unplaced_of_a_person ON unplaced (person)",
        "CREATE INDEX unplaced_by_boot ON unplaced (boot_id)",
        """CREATE TRIGGER punch_awaits_a_time AFTER INSERT ON events
        WHEN NEW.outcome = 'punch' AND NOT NEW.clock_source AND NEW.person NOT NULL
        BEGIN INSERT INTO unplaced
            VALUES (NEW.sequence, NEW.person, iif(NEW.door = '', NEW.boot_id, NULL));
        END""",
        """CREATE TRIGGER punch_awaits_no_more AFTER INSERT ON events
        WHEN NEW.outcome IN ('punch placed', 'voided')
        BEGIN DELETE FROM unplaced WHERE sequence = json_extract(NEW.details, '$.punch'); END""",
        # Punches that came after their period's approval, which every later payroll must hear of.
        "CREATE TABLE locks (until INTEGER PRIMARY KEY, since INTEGER NOT NULL) STRICT",
        "CREATE TABLE late (sequence INTEGER PRIMARY KEY, person TEXT, at INTEGER) STRICT",
        f"""CREATE TRIGGER period_locks AFTER INSERT ON events
        WHEN NEW.outcome = 'pay period approved' AND {_STANDS} BEGIN
            {_UNLOCK}
            INSERT INTO locks VALUES ({_UNTIL}, {_SINCE});
            INSERT INTO late SELECT sequence, person, at FROM events NOT INDEXED
            WHERE sequence > json_extract(NEW.details, '$.through') AND {_IS_LATE};
            INSERT INTO late SELECT sequence, person, at FROM events NOT INDEXED WHERE sequence IN (
                SELECT value FROM json_each(json_extract(NEW.details, '$.unseen'))
            ) AND {_IS_LATE};
        END""",
        f"""CREATE TRIGGER period_unlocks AFTER INSERT ON events
        WHEN NEW.outcome = 'pay period reopened' AND {_STANDS} BEGIN {_UNLOCK} END""",
        f"""CREATE TRIGGER punch_is_late AFTER INSERT ON events
        WHEN NEW.outcome IN {_PUNCHES} AND NEW.person NOT NULL
            AND NEW.at >= (SELECT since FROM locks WHERE until > NEW.at ORDER BY until)
        BEGIN INSERT INTO late VALUES (NEW.sequence, NEW.person, NEW.at); END""",
        """CREATE TRIGGER punch_is_late_no_more AFTER INSERT ON events WHEN NEW.outcome = 'voided'
        BEGIN DELETE FROM late WHERE sequence = json_extract(NEW.details, '$.punch'); END""",
        """CREATE TABLE tallies (
            day TEXT, result TEXT, count INTEGER NOT NULL, PRIMARY KEY (day, result)
        ) STRICT, WITHOUT ROWID""",
        # Each person's last distances, as shares of their threshold.
        """CREATE TABLE margins (person TEXT PRIMARY KEY, shares TEXT NOT NULL, concern TEXT)
        STRICT, WITHOUT ROWID""",
        "CREATE INDEX margins_of_concern ON margins (person) WHERE concern NOT NULL",
        """CREATE TABLE accounts (
            name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL, password_hash TEXT NOT NULL
        ) STRICT""",
        """CREATE TABLE tokens (
            name TEXT PRIMARY KEY COLLATE NOCASE,
            owner TEXT NOT NULL COLLATE NOCASE REFERENCES accounts,
            scopes TEXT NOT NULL,
            made TEXT NOT NULL,
            digest BLOB NOT NULL UNIQUE
        ) STRICT""",
        """CREATE TABLE refit (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            vision TEXT NOT NULL,
            model BLOB NOT NULL
        ) STRICT""",
        """CREATE TABLE links (
            name TEXT PRIMARY KEY COLLATE NOCASE,
            settings BLOB NOT NULL,
            cursor INTEGER NOT NULL,  -- the last event that it has dealt with
            fault TEXT
        ) STRICT""",
        """CREATE TABLE parked (
            link TEXT COLLATE NOCASE REFERENCES links ON DELETE CASCADE,
            sequence INTEGER,
            cause TEXT NOT NULL,
            is_due INTEGER NOT NULL DEFAULT 0,  -- to be tried again
            PRIMARY KEY (link, sequence)
        ) STRICT, WITHOUT ROWID""",
        "CREATE INDEX parked_and_due ON parked (link) WHERE is_due",
        """CREATE TABLE receipts (
            link TEXT COLLATE NOCASE REFERENCES links ON DELETE CASCADE,
            sequence INTEGER,
            receipt TEXT,
            PRIMARY KEY (link, sequence)
        ) STRICT, WITHOUT ROWID""",
        # One row, while the terminal is in a site.
        """CREATE TABLE site (
            id TEXT NOT NULL,
            records INTEGER NOT NULL DEFAULT 0,  -- the position up to which it has fetched them
            resend_until INTEGER NOT NULL DEFAULT 0,  -- the server may lack others' events to here
            complete_until INTEGER NOT NULL DEFAULT 0,  -- it has every door's events until then
            laggard TEXT,  -- the door that keeps that from being later
            heard INTEGER NOT NULL DEFAULT 0  -- when it last had all that the server had
        ) STRICT""",
        "CREATE TABLE doors (name TEXT PRIMARY KEY) STRICT",
        # Recent states of the server, and earlier ones to fall back on if it is restored.
        """CREATE TABLE checkpoints (
            era INTEGER PRIMARY KEY,
            mark INTEGER NOT NULL,
            token TEXT NOT NULL,
            fetched INTEGER NOT NULL,
            sent INTEGER NOT NULL
        ) STRICT""",
        # Digests of each record as the site has it, and as it was last offered to the site.
        """CREATE TABLE shared (
            kind TEXT, name TEXT, agreed TEXT, offered TEXT, PRIMARY KEY (kind, name)
        ) STRICT, WITHOUT ROWID""",
        """CREATE TRIGGER digests_are_forgotten AFTER UPDATE OF id ON people WHEN NEW.id = ''
        BEGIN DELETE FROM shared WHERE kind = 'people' AND name = NEW.uuid; END""",
        """CREATE TABLE unsent (
            kind TEXT,
            name TEXT,
            is_removal INTEGER NOT NULL DEFAULT 0,
            is_restored INTEGER NOT NULL DEFAULT 0,  -- a backup had not sent it
            PRIMARY KEY (kind, name)
        ) STRICT""",
        "CREATE INDEX unsent_removals ON unsent (is_removal) WHERE is_removal",
        *(
            f"""CREATE TRIGGER {table}_{change.split()[0].lower()}_is_unsent
            AFTER {change} ON {table} WHEN EXISTS (SELECT 1 FROM site) BEGIN
                INSERT INTO unsent (kind, name, is_removal)
                VALUES ('{table}', lower({row}.{name}), {is_removal})
                ON CONFLICT DO UPDATE SET is_removal = excluded.is_removal;
            END"""
            for table, name, updates, is_removal in (
                ("people", "uuid", f"UPDATE OF {_SHARED_OF_A_PERSON}", "NEW.folded_id IS NULL"),
                ("schedules", "name", "UPDATE", "0"),
                ("holidays", "day", "UPDATE", "0"),
                ("door_groups", "name", "UPDATE", "0"),
            )
            for change, row in (("INSERT", "NEW"), (updates, "NEW"), ("DELETE", "OLD"))
            if (table, change) != ("people", "DELETE")
        ),
    ),
)
