BEGIN TRANSACTION;
CREATE TABLE cursors (source TEXT PRIMARY KEY, cursor TEXT NOT NULL);
CREATE TABLE forgotten (id TEXT PRIMARY KEY);
INSERT INTO "forgotten" VALUES('uz94yh3n6r27');
CREATE TABLE names (name TEXT, version INTEGER, PRIMARY KEY (name, version)) WITHOUT ROWID;
CREATE TABLE snapshots (id TEXT PRIMARY KEY, revision INTEGER NOT NULL);
INSERT INTO "snapshots" VALUES('rpdy125ehyz7',1);
CREATE TABLE store (identity TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO "store" VALUES('13e8ccbe470ad7421acddca99e56edf3',4);
CREATE TABLE versions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, added INTEGER NOT NULL, removed INTEGER,
            id TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL, source TEXT NOT NULL,
            file TEXT, sections INTEGER NOT NULL, ingested_at TEXT NOT NULL,
            stamp TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO "versions" VALUES(1,1,2,'u4qk4m1ey0cy','refunds.md','document','Refunds','refunds.md','refunds.md',1,'2025-01-24T17:40:35.036968Z','0.1.0 0ae7a64f47d3e807f4c7ae14ddda1506','ffcdc138db19e3ce3ff0ba95fa4e90c7','{"name":"refunds.md","sections":[{"text":"# Refunds\n\nA refund takes five working days.","heading":"Refunds","line":1}],"key":"u4qk4m1ey0cy","kind":"document","title":"Refunds","file":"refunds.md"}');
INSERT INTO "versions" VALUES(2,2,NULL,'u4qk4m1ey0cy','refunds.md','document','Refunds','refunds.md','refunds.md',1,'2025-01-24T17:40:35.081380Z','0.1.0 67df36867ca5c259399887f8d2a8732f','32f3e28e1380e82681b4150233169b2a','{"name":"refunds.md","sections":[{"text":"# Refunds\n\nA refund takes two working days.","heading":"Refunds","line":1}],"key":"u4qk4m1ey0cy","kind":"document","title":"Refunds","file":"refunds.md"}');
CREATE INDEX versions_by_id ON versions (id);
CREATE INDEX whole_files ON versions (name, id) WHERE removed IS NULL AND name = file;
CREATE INDEX names_by_version ON names (version);
CREATE TRIGGER drop_names AFTER DELETE ON versions BEGIN DELETE FROM names WHERE version = old.number; END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('versions',3);
COMMIT;
PRAGMA user_version = 1;
