-- SPDX-License-Identifier: MIT
-- Run on every shard: clickhouse-client --multiquery <schema.sql
--
-- Each table comes in four parts:
--   NAME_rows  this shard's rows, with repeats until a merge drops them
--   NAME_once  the same, without repeats
--   NAME       NAME_once of all shards: query this
--   NAME_in    where auxtap-load inserts. A capture stays on one shard, so that repeats meet
--
-- The columns are those of `auxtap export`, less any that you remove, and:
--   agent, capture  the two folders of the store
--   started         the capture's start, on the agent's clock. If that was unset, as `auxtap info` dates it
--   received        when the collector began the file, on its clock; 0 if none did
--   time            started, and the time since. Repeats meet only within a partition, so this
--                   is alike in every copy of a row, and ignores later steps of the clock. Only a
--                   corrected start can differ between copies, and so count twice at a month's end

CREATE DATABASE IF NOT EXISTS auxtap;

-- A completion lacks its latency if the request was in an earlier file. Of two copies, the one
-- that has it wins.
CREATE TABLE IF NOT EXISTS auxtap.tlps_rows (
    agent String,
    capture String,
    frame UInt64,
    place UInt32,
    started DateTime,
    received DateTime,
    frame_ns UInt64,
    time DateTime DEFAULT toDateTime(toUInt32(started) + intDiv(frame_ns, 1000000000)),
    tracer String,
    type String,
    kind String,
    requester String,
    device String,
    model String,
    tag Nullable(UInt16),
    bytes UInt16,
    address String,
    completer String,
    status String,
    message String,
    tc Nullable(UInt8),
    poisoned Nullable(UInt8),
    pasid Nullable(UInt32),
    words String,
    latency_ticks Nullable(UInt64),
    paired UInt8 DEFAULT isNotNull(latency_ticks)
) ENGINE = ReplacingMergeTree(paired)
PARTITION BY toYYYYMM(time, 'UTC') ORDER BY (agent, capture, frame, place);

CREATE VIEW IF NOT EXISTS auxtap.tlps_once AS SELECT * FROM auxtap.tlps_rows FINAL;
CREATE TABLE IF NOT EXISTS auxtap.tlps AS auxtap.tlps_rows
ENGINE = Distributed(auxtap, auxtap, tlps_once);
CREATE TABLE IF NOT EXISTS auxtap.tlps_in AS auxtap.tlps_rows
ENGINE = Distributed(auxtap, auxtap, tlps_rows, cityHash64(capture));

-- Tracepoints, other samples and log lines. Likewise the copy that knows its task wins.
CREATE TABLE IF NOT EXISTS auxtap.events_rows (
    agent String,
    capture String,
    frame UInt64,
    place UInt32,
    started DateTime,
    received DateTime,
    time_ns UInt64,
    time DateTime DEFAULT toDateTime(toUInt32(started) + intDiv(time_ns, 1000000000)),
    clock_ns Nullable(UInt64),
    wall_ns Nullable(UInt64),
    event String,
    pmu String,
    cpu Nullable(UInt32),
    pid Nullable(UInt32),
    tid Nullable(UInt32),
    task String,
    device String,
    ip String,
    address String,
    period Nullable(UInt64),
    weight Nullable(UInt64),
    fields String,
    named UInt8 DEFAULT notEmpty(task)
) ENGINE = ReplacingMergeTree(named)
PARTITION BY toYYYYMM(time, 'UTC') ORDER BY (agent, capture, frame, place);

CREATE VIEW IF NOT EXISTS auxtap.events_once AS SELECT * FROM auxtap.events_rows FINAL;
CREATE TABLE IF NOT EXISTS auxtap.events AS auxtap.events_rows
ENGINE = Distributed(auxtap, auxtap, events_once);
CREATE TABLE IF NOT EXISTS auxtap.events_in AS auxtap.events_rows
ENGINE = Distributed(auxtap, auxtap, events_rows, cityHash64(capture));

-- What was lost while recording. A size of NULL is unknown.
CREATE TABLE IF NOT EXISTS auxtap.gaps_rows (
    agent String,
    capture String,
    frame UInt64,
    place UInt32,
    started DateTime,
    received DateTime,
    time_ns UInt64,
    time DateTime DEFAULT toDateTime(toUInt32(started) + intDiv(time_ns, 1000000000)),
    until_ns Nullable(UInt64),
    cause String,
    source String,
    bytes Nullable(UInt64),
    records Nullable(UInt64),
    occurrences UInt32
) ENGINE = ReplacingMergeTree()
PARTITION BY toYYYYMM(time, 'UTC') ORDER BY (agent, capture, frame, place);

CREATE VIEW IF NOT EXISTS auxtap.gaps_once AS SELECT * FROM auxtap.gaps_rows FINAL;
CREATE TABLE IF NOT EXISTS auxtap.gaps AS auxtap.gaps_rows
ENGINE = Distributed(auxtap, auxtap, gaps_once);
CREATE TABLE IF NOT EXISTS auxtap.gaps_in AS auxtap.gaps_rows
ENGINE = Distributed(auxtap, auxtap, gaps_rows, cityHash64(capture));
