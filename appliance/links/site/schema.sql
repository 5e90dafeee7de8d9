-- The site's database. It orders what terminals send and cannot read it: each `sealed` is
-- encrypted with the site's key. A terminal's role can call these functions, and nothing else.
-- Each call is a whole transaction, so a terminal that is cut off holds no lock.
CREATE SCHEMA handgate;
SET LOCAL search_path = handgate;

-- One row. Writers queue for it, so positions become visible in order and with no gaps.
CREATE TABLE site (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    version integer NOT NULL,
    key_check bytea NOT NULL,
    mark bigint NOT NULL DEFAULT 0,
    events bigint NOT NULL DEFAULT 0,
    records bigint NOT NULL DEFAULT 0,
    periods bigint NOT NULL DEFAULT 0,  -- where a pay period was last approved or reopened
    roster bigint NOT NULL DEFAULT 0
);

-- One for each write. A terminal that misses its last one knows that the server was restored.
CREATE TABLE marks (mark bigint PRIMARY KEY, token uuid NOT NULL DEFAULT gen_random_uuid());
INSERT INTO marks VALUES (0);

CREATE TABLE terminals (
    role text PRIMARY KEY,
    name text NOT NULL,
    revoked timestamptz,
    seen timestamptz,
    complete timestamptz NOT NULL DEFAULT now(),  -- when it last had nothing more to send
    status bytea
);
CREATE UNIQUE INDEX ON terminals (name) WHERE revoked IS NULL;
CREATE INDEX ON terminals (complete) WHERE revoked IS NULL;

CREATE TABLE events (
    position bigint PRIMARY KEY,
    key text COLLATE "C" NOT NULL UNIQUE,
    sender text NOT NULL,
    sealed bytea NOT NULL
);

-- The latest of each person, schedule, holiday and door group, and the pay rules.
CREATE TABLE records (
    key text COLLATE "C" PRIMARY KEY,
    position bigint NOT NULL UNIQUE,
    grade smallint NOT NULL,  -- 1 once removed, and 2 once forgotten
    is_urgent boolean NOT NULL,
    sealed bytea NOT NULL
);
ALTER TABLE records ALTER sealed SET STORAGE EXTERNAL;
CREATE INDEX ON records (position) WHERE is_urgent;

CREATE FUNCTION caller() RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    door text := (SELECT name FROM terminals WHERE role = session_user::text AND revoked IS NULL);
BEGIN
    IF door IS NULL THEN
        RAISE insufficient_privilege;
    END IF;
    RETURN door;
END $$;

CREATE FUNCTION new_mark(OUT mark bigint, OUT token text) LANGUAGE sql AS $$
    WITH counted AS (UPDATE site SET mark = site.mark + 1 RETURNING site.mark)
    INSERT INTO marks SELECT * FROM counted RETURNING marks.mark, marks.token::text
$$;

CREATE FUNCTION about() RETURNS TABLE (id text, version integer, key_check bytea)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = handgate, pg_temp AS $$
    SELECT id::text, version, key_check FROM site
$$;

CREATE FUNCTION head(last_mark bigint, last_token text) RETURNS TABLE (
    is_known boolean, mark bigint, token text, events bigint, records bigint, roster bigint,
    complete_until bigint, laggard text
) LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = handgate, pg_temp AS $$
BEGIN
    PERFORM caller();
    RETURN QUERY SELECT
        last_mark = 0
            OR EXISTS (SELECT FROM marks m WHERE m.mark = last_mark AND m.token::text = last_token),
        s.mark, (SELECT m.token::text FROM marks m WHERE m.mark = s.mark),
        s.events, s.records, s.roster, floor(extract(epoch FROM t.complete))::bigint, t.name
    FROM (SELECT * FROM site LIMIT 1) s,
        (SELECT * FROM terminals WHERE revoked IS NULL ORDER BY complete LIMIT 1) t;
END $$;

CREATE FUNCTION events_between(after bigint, last bigint)
RETURNS TABLE (place bigint, key text, sealed bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = handgate, pg_temp AS $$
BEGIN
    PERFORM caller();
    RETURN QUERY SELECT e.position, e.key::text, e.sealed FROM events e
    WHERE e.position > after AND e.position <= last ORDER BY e.position;
END $$;

CREATE FUNCTION records_between(after bigint, last bigint, most integer, only_urgent boolean)
RETURNS TABLE (place bigint, key text, sealed bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = handgate, pg_temp
SET plan_cache_mode = force_custom_plan SET enable_sort = off AS $$
BEGIN
    PERFORM caller();
    RETURN QUERY SELECT r.position, r.key::text, r.sealed FROM records r
    WHERE r.position > after AND r.position <= last AND (r.is_urgent OR NOT only_urgent)
    ORDER BY r.position LIMIT most;
END $$;

CREATE FUNCTION record_of(wanted text) RETURNS TABLE (place bigint, key text, sealed bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = handgate, pg_temp AS $$
BEGIN
    PERFORM caller();
    RETURN QUERY SELECT r.position, r.key::text, r.sealed FROM records r WHERE r.key = wanted;
END $$;

-- Those that are here already are passed over. With `fetched`, the batch approves or reopens a
-- pay period, and is refused unless its sender has seen every earlier one.
CREATE FUNCTION add_events(keys text[], bodies bytea[], fetched bigint)
RETURNS TABLE (mark bigint, token text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = handgate, pg_temp SET enable_seqscan = off
SET jit = off AS $$
DECLARE
    door text := caller();
    before site;
    added bigint;
BEGIN
    SELECT * INTO before FROM site FOR UPDATE;
    IF before.periods > fetched THEN
        RETURN;
    END IF;
    INSERT INTO events
    SELECT before.events + row_number() OVER (ORDER BY given.turn), given.key, door, given.sealed
    FROM unnest(keys, bodies) WITH ORDINALITY AS given (key, sealed, turn)
    WHERE (SELECT true FROM events e WHERE e.key = given.key) IS NULL;
    GET DIAGNOSTICS added = ROW_COUNT;
    UPDATE site SET events = before.events + added,
        periods = CASE WHEN fetched IS NULL THEN periods ELSE before.events + added END;
    RETURN QUERY SELECT * FROM new_mark();
END $$;

-- Refused unless the sender has seen every record, so that it has settled any conflict. With no
-- `fetched` they are removals, which need not wait: only those that raise a grade are taken.
CREATE FUNCTION put_records(
    keys text[], grades smallint[], urgencies boolean[], bodies bytea[], fetched bigint
) RETURNS TABLE (mark bigint, token text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = handgate, pg_temp AS $$
DECLARE
    before site;
BEGIN
    PERFORM caller();
    SELECT * INTO before FROM site FOR UPDATE;
    IF before.records <> fetched THEN
        RETURN;
    END IF;
    INSERT INTO records AS old
    SELECT key, before.records + turn, grade, is_urgent, sealed
    FROM unnest(keys, grades, urgencies, bodies)
        WITH ORDINALITY AS given (key, grade, is_urgent, sealed, turn)
    ON CONFLICT (key) DO UPDATE SET (position, grade, is_urgent, sealed)
        = (excluded.position, excluded.grade, excluded.is_urgent, excluded.sealed)
    WHERE excluded.grade > old.grade OR (excluded.grade = old.grade AND fetched IS NOT NULL);
    UPDATE site SET records = before.records + cardinality(keys);
    RETURN QUERY SELECT * FROM new_mark();
END $$;

CREATE FUNCTION report(is_complete boolean, news bytea) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = handgate, pg_temp AS $$
BEGIN
    PERFORM caller(), set_config('synchronous_commit', 'off', true);
    UPDATE terminals
    SET seen = now(), status = news, complete = CASE WHEN is_complete THEN now() ELSE complete END
    WHERE role = session_user::text;
END $$;

CREATE FUNCTION roster()
RETURNS TABLE (door text, is_revoked boolean, seen timestamptz, silence float8, status bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = handgate, pg_temp AS $$
BEGIN
    PERFORM caller();
    RETURN QUERY SELECT DISTINCT ON (t.name)
        t.name, t.revoked IS NOT NULL, t.seen, extract(epoch FROM now() - t.seen)::float8, t.status
    FROM terminals t ORDER BY t.name, t.revoked DESC NULLS FIRST;
END $$;
