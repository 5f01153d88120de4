BEGIN TRANSACTION;
CREATE TABLE events (
            position INTEGER PRIMARY KEY AUTOINCREMENT, revision INTEGER NOT NULL,
            id TEXT NOT NULL UNIQUE, type TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL,
            tree TEXT, branch TEXT NOT NULL, head TEXT NOT NULL, committed INTEGER NOT NULL);
INSERT INTO "events" VALUES(1,1,'ry92nhadpmxk','remember','ry92nhadpmxk','{"format":1,"id":"ry92nhadpmxk","type":"remember","recorded_at":"2026-02-28T18:24:30.482812Z","kind":"decision","text":"Use requests","topic":"http.client","value":"requests"}',NULL,'','',0);
INSERT INTO "events" VALUES(2,1,'qhfmya975qgd','remember','qhfmya975qgd','{"format":1,"id":"qhfmya975qgd","type":"remember","recorded_at":"2026-02-28T18:24:30.509149Z","kind":"decision","text":"Use httpx","why":"HTTP/2","topic":"http.client","value":"httpx","saw":["ry92nhadpmxk"]}',NULL,'','',0);
INSERT INTO "events" VALUES(3,1,'w2v1mpx0zsyk','remember','w2v1mpx0zsyk','{"format":1,"id":"w2v1mpx0zsyk","type":"remember","recorded_at":"2026-02-28T18:24:30.583920Z","kind":"note","text":"Rates are cached for an hour","about":["money.py::rate"],"anchors":[{"name":"money.py::rate","fingerprint":"021db6c1769b0066","unique":true}]}',NULL,'','',0);
INSERT INTO "events" VALUES(4,1,'q6qrjaca7v9w','snapshot','q6qrjaca7v9w','{"format":1,"id":"q6qrjaca7v9w","type":"snapshot","recorded_at":"2026-02-28T18:24:30.842035Z","name":"first"}',NULL,'','',0);
INSERT INTO "events" VALUES(5,2,'t2cnejx19bm5','remember','t2cnejx19bm5','{"format":1,"id":"t2cnejx19bm5","type":"remember","recorded_at":"2026-02-28T18:24:31.413238Z","kind":"note","text":"Written while the server was away"}',NULL,'','',0);
CREATE TABLE feed (cursor TEXT NOT NULL, fetched_at REAL NOT NULL, failed_at REAL NOT NULL,
            failures INTEGER NOT NULL, problem TEXT NOT NULL, has_remains INTEGER NOT NULL);
INSERT INTO "feed" VALUES('bd094f4542010007d01d1202acab7a0c.1798223070842334',1.7982230709638528824e+09,1.79822307139983057974e+09,1,'Cannot reach 127.0.0.1:45971: [Errno 111] Connection refused.',0);
CREATE TABLE followers (folder BLOB PRIMARY KEY);
CREATE TABLE log (identity TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO "log" VALUES('8780a16ca380fb3a7a393016ebe6e2dc',2);
CREATE TABLE outbox (position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
            type TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL, refusal TEXT);
INSERT INTO "outbox" VALUES(1,'t2cnejx19bm5','remember','t2cnejx19bm5','{"format":1,"id":"t2cnejx19bm5","type":"remember","recorded_at":"2026-02-28T18:24:31.413238Z","kind":"note","text":"Written while the server was away"}',NULL);
CREATE INDEX events_by_revision ON events (revision);
CREATE INDEX events_by_subject ON events (subject);
CREATE INDEX snapshots ON events (position) WHERE type = 'snapshot';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',5);
INSERT INTO "sqlite_sequence" VALUES('outbox',1);
COMMIT;
PRAGMA user_version = 1;
