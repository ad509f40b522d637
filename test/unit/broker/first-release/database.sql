BEGIN TRANSACTION;
CREATE TABLE broker_migrations (
    version integer primary key, applied text not null);
INSERT INTO "broker_migrations" VALUES(1,'2027-01-02T07:23:36.807Z');
CREATE TABLE contents (
      id integer primary key, consumer text not null, provider text not null, sha text not null,
      parsed_sha text not null, native integer not null, document text not null,
      unique (provider, consumer, sha),
      foreign key (provider, consumer) references integrations on delete cascade);
INSERT INTO "contents" VALUES(1,'C','P','764afeac3522363446af78f6934e5fcefbbd6943','764afeac3522363446af78f6934e5fcefbbd6943',1,'{"consumer":{"name":"C"},"provider":{"name":"P"},"interactions":[{"_id":"e929e082563c631b3e3abfbc6b7ff0728915bba4","type":"Asynchronous/Messages","description":"invoice","contents":{"contentType":"application/json","encoded":false,"content":{"amount":5}},"comments":{"agentPact":{"format":1,"type":"invoice","schema":{"type":"object"}}}}],"metadata":{"pactSpecification":{"version":"4.0"}}}');
CREATE TABLE deliveries (
      uuid text primary key, webhook text not null references webhooks on delete cascade,
      parameters text not null, attempts integer not null, due text, success integer not null,
      log text not null, created text not null);
CREATE TABLE environments (
      uuid text primary key, name text not null unique, details text not null, created text not null, updated text not null);
INSERT INTO "environments" VALUES('93a928f6-d983-4868-861c-5b7ca4a2384b','prod','{"displayName":"prod","production":true}','2027-01-02T07:23:37.201Z','2027-01-02T07:23:37.201Z');
CREATE TABLE integrations (
      provider text not null references pacticipants on delete cascade, consumer text not null references pacticipants on delete cascade, primary key (provider, consumer));
INSERT INTO "integrations" VALUES('P','C');
CREATE TABLE labels (
      pacticipant text not null references pacticipants on delete cascade, name text not null, primary key (pacticipant, name));
INSERT INTO "labels" VALUES('C','team');
CREATE TABLE own_samples (
      version integer not null references versions on delete cascade, run text not null, document text not null, primary key (version, run));
INSERT INTO "own_samples" VALUES(2,'859368e20f74e7891e6f28f18409375aa31499b8aca13766a3d7816acd38d452','[{"type":"invoice","samples":3,"failed":0}]');
CREATE TABLE pacticipants (
      name text primary key, main_branch text, details text not null, created text not null, updated text not null);
INSERT INTO "pacticipants" VALUES('C','main','{}','2027-01-02T07:23:36.929Z','2027-01-02T07:23:36.929Z');
INSERT INTO "pacticipants" VALUES('P',NULL,'{}','2027-01-02T07:23:36.929Z','2027-01-02T07:23:36.929Z');
CREATE TABLE pacts (
      version integer not null references versions on delete cascade, provider text not null, consumer text not null, content integer not null references contents on delete cascade,
      created text not null, primary key (version, provider)) without rowid;
INSERT INTO "pacts" VALUES(1,'P','C',1,'2027-01-02T07:23:36.940Z');
CREATE TABLE placements (
      uuid text primary key, kind text not null, environment text not null references environments on delete cascade,
      pacticipant text not null, version integer not null references versions on delete cascade, instance text not null, ended text, created text not null, updated text not null);
INSERT INTO "placements" VALUES('145931c0-0c48-4642-84de-751de060f26a','deployed','93a928f6-d983-4868-861c-5b7ca4a2384b','P',2,'',NULL,'2027-01-02T07:23:37.222Z','2027-01-02T07:23:37.222Z');
INSERT INTO "placements" VALUES('73ffc568-5cbb-48a5-8a76-28f215506746','released','93a928f6-d983-4868-861c-5b7ca4a2384b','C',1,'',NULL,'2027-01-02T07:23:37.277Z','2027-01-02T07:23:37.277Z');
CREATE TABLE refs (
      pacticipant text not null references pacticipants on delete cascade, kind text not null, name text not null,
      results_before integer not null, created text not null, updated text not null, primary key (pacticipant, kind, name)) without rowid;
INSERT INTO "refs" VALUES('C','branch','main',0,'2027-01-02T07:23:36.930Z','2027-01-02T07:23:36.930Z');
INSERT INTO "refs" VALUES('C','tag','stable',0,'2027-01-02T07:23:36.930Z','2027-01-02T07:23:36.930Z');
CREATE TABLE results (
      id integer primary key, content integer not null references contents on delete cascade, version integer not null references versions on delete cascade, success integer not null,
      wip integer not null, run text, created text not null, interactions text,
      details text not null);
INSERT INTO "results" VALUES(1,1,2,1,0,'r','2027-01-02T07:23:37.155Z','[{"type":"invoice","samples":5,"failed":0,"description":"invoice","findings":[]}]','{}');
CREATE TABLE schema_sets (hash text primary key, document text not null);
INSERT INTO "schema_sets" VALUES('787f199fd47b6e1d05c88367fed8b72a5dca08bd2631a111b2f586e2dd3b5ca7','[{"direction":"sends","type":"invoice","schema":{"type":"object"}}]');
CREATE TABLE summaries (
      hash text primary key, environment text not null references environments on delete cascade, consumer text not null,
      provider text not null, content text not null, ended text not null, document text not null);
INSERT INTO "summaries" VALUES('c06db8e31fe21298032352c592fa1faf9ac06ace09486504365ca356827f5446','93a928f6-d983-4868-861c-5b7ca4a2384b','C','P','764afeac3522363446af78f6934e5fcefbbd6943','2027-01-02T07:23:37.310Z','{"from":"P","to":"C","type":"invoice","content":"764afeac3522363446af78f6934e5fcefbbd6943","window":{"start":"2027-01-02T07:23:37.310Z","end":"2027-01-02T07:23:37.310Z"},"messages":9,"rejected":{"count":0,"groups":[]},"waivers":[]}');
CREATE TABLE version_refs (
      version integer not null references versions on delete cascade, pacticipant text not null, kind text not null, name text not null,
      position integer not null, primary key (version, kind, name),
      foreign key (pacticipant, kind, name) references refs on delete cascade) without rowid;
INSERT INTO "version_refs" VALUES(1,'C','branch','main',1);
INSERT INTO "version_refs" VALUES(1,'C','tag','stable',1);
CREATE TABLE versions (
      id integer primary key, pacticipant text not null references pacticipants on delete cascade, number text not null, build_url text,
      schemas text references schema_sets, waivers text, declared_only integer,
      created text not null, unique (pacticipant, number));
INSERT INTO "versions" VALUES(1,'C','1',NULL,NULL,NULL,NULL,'2027-01-02T07:23:36.929Z');
INSERT INTO "versions" VALUES(2,'P','1',NULL,'787f199fd47b6e1d05c88367fed8b72a5dca08bd2631a111b2f586e2dd3b5ca7',NULL,NULL,'2027-01-02T07:23:36.977Z');
CREATE TABLE webhooks (uuid text primary key, document text not null, created text not null, updated text not null);
INSERT INTO "webhooks" VALUES('8885c087-25b4-4b01-a996-9927fda22807','{"description":"builds","enabled":false,"events":[{"name":"contract_content_changed"}],"request":{"method":"POST","url":"http://127.0.0.1/builds"}}','2027-01-02T07:23:37.353Z','2027-01-02T07:23:37.353Z');
CREATE INDEX integrations_by_consumer on integrations (consumer);
CREATE INDEX versions_in_order on versions (pacticipant, id);
CREATE INDEX versions_by_schemas on versions (schemas) where schemas is not null;
CREATE INDEX version_refs_in_order on version_refs (pacticipant, kind, name, position);
CREATE INDEX pacts_in_order on pacts (consumer, provider, version);
CREATE INDEX pacts_by_content on pacts (content, version);
CREATE INDEX results_by_content on results (content, version, id);
CREATE INDEX results_by_version on results (version);
CREATE INDEX placements_live on placements (pacticipant, environment) where ended is null;
CREATE INDEX placements_by_version on placements (version);
CREATE INDEX summaries_by_content on summaries (environment, content, ended);
CREATE INDEX summaries_by_age on summaries (ended);
CREATE INDEX deliveries_waiting on deliveries (due) where due is not null;
CREATE INDEX deliveries_by_webhook on deliveries (webhook, created);
COMMIT;
