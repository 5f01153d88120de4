BEGIN TRANSACTION;
CREATE TABLE events (
            position INTEGER PRIMARY KEY AUTOINCREMENT, revision INTEGER NOT NULL,
            id TEXT NOT NULL UNIQUE, type TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL,
            tree TEXT, branch TEXT NOT NULL, head TEXT NOT NULL, committed INTEGER NOT NULL);
INSERT INTO "events" VALUES(1,1,'vbj2r0frtxvd','remember','vbj2r0frtxvd','{"format":1,"id":"vbj2r0frtxvd","type":"remember","recorded_at":"2025-01-24T17:40:35.206068Z","kind":"preference","text":"Answer briefly"}',NULL,'','',0);
CREATE TABLE log (identity TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO "log" VALUES('718ac6dbf9f39a42d8f9e0bba2dfb3e7',1);
CREATE INDEX events_by_revision ON events (revision);
CREATE INDEX events_by_subject ON events (subject);
CREATE INDEX snapshots ON events (position) WHERE type = 'snapshot';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',1);
COMMIT;
PRAGMA user_version = 1;
