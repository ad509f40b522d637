CREATE TABLE broker_migrations (
    version integer NOT NULL,
    applied text NOT NULL
);
CREATE TABLE contents (
    id integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL COLLATE pg_catalog."C",
    sha text NOT NULL COLLATE pg_catalog."C",
    parsed_sha text NOT NULL COLLATE pg_catalog."C",
    native integer NOT NULL,
    document text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE deliveries (
    uuid text NOT NULL COLLATE pg_catalog."C",
    webhook text NOT NULL COLLATE pg_catalog."C",
    parameters text NOT NULL COLLATE pg_catalog."C",
    attempts integer NOT NULL,
    due text COLLATE pg_catalog."C",
    success integer NOT NULL,
    log text NOT NULL COLLATE pg_catalog."C",
    created text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE environments (
    uuid text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    details text NOT NULL COLLATE pg_catalog."C",
    created text NOT NULL COLLATE pg_catalog."C",
    updated text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE integrations (
    provider text NOT NULL COLLATE pg_catalog."C",
    consumer text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE labels (
    pacticipant text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE own_samples (
    version integer NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    document text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE pacticipants (
    name text NOT NULL COLLATE pg_catalog."C",
    main_branch text COLLATE pg_catalog."C",
    details text NOT NULL COLLATE pg_catalog."C",
    created text NOT NULL COLLATE pg_catalog."C",
    updated text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE pacts (
    version integer NOT NULL,
    provider text NOT NULL COLLATE pg_catalog."C",
    consumer text NOT NULL COLLATE pg_catalog."C",
    content integer NOT NULL,
    created text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE placements (
    uuid text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    pacticipant text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    instance text NOT NULL COLLATE pg_catalog."C",
    ended text COLLATE pg_catalog."C",
    created text NOT NULL COLLATE pg_catalog."C",
    updated text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE refs (
    pacticipant text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    results_before integer NOT NULL,
    created text NOT NULL COLLATE pg_catalog."C",
    updated text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE results (
    id integer NOT NULL,
    content integer NOT NULL,
    version integer NOT NULL,
    success integer NOT NULL,
    wip integer NOT NULL,
    run text COLLATE pg_catalog."C",
    created text NOT NULL COLLATE pg_catalog."C",
    interactions text COLLATE pg_catalog."C",
    details text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE schema_sets (
    hash text NOT NULL COLLATE pg_catalog."C",
    document text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE summaries (
    hash text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    consumer text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL COLLATE pg_catalog."C",
    content text NOT NULL COLLATE pg_catalog."C",
    ended text NOT NULL COLLATE pg_catalog."C",
    document text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE version_refs (
    version integer NOT NULL,
    pacticipant text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    "position" integer NOT NULL
);
CREATE TABLE versions (
    id integer NOT NULL,
    pacticipant text NOT NULL COLLATE pg_catalog."C",
    number text NOT NULL COLLATE pg_catalog."C",
    build_url text COLLATE pg_catalog."C",
    schemas text COLLATE pg_catalog."C",
    waivers text COLLATE pg_catalog."C",
    declared_only integer,
    created text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE webhooks (
    uuid text NOT NULL COLLATE pg_catalog."C",
    document text NOT NULL COLLATE pg_catalog."C",
    created text NOT NULL COLLATE pg_catalog."C",
    updated text NOT NULL COLLATE pg_catalog."C"
);
INSERT INTO broker_migrations VALUES (1, '2027-01-04T11:54:26.362Z');
INSERT INTO contents VALUES (1, 'C', 'P', '764afeac3522363446af78f6934e5fcefbbd6943', '764afeac3522363446af78f6934e5fcefbbd6943', 1, '{"consumer":{"name":"C"},"provider":{"name":"P"},"interactions":[{"_id":"e929e082563c631b3e3abfbc6b7ff0728915bba4","type":"Asynchronous/Messages","description":"invoice","contents":{"contentType":"application/json","encoded":false,"content":{"amount":5}},"comments":{"agentPact":{"format":1,"type":"invoice","schema":{"type":"object"}}}}],"metadata":{"pactSpecification":{"version":"4.0"}}}');
INSERT INTO environments VALUES ('93a928f6-d983-4868-861c-5b7ca4a2384b', 'prod', '{"displayName":"prod","production":true}', '2027-01-02T07:23:37.201Z', '2027-01-02T07:23:37.201Z');
INSERT INTO integrations VALUES ('P', 'C');
INSERT INTO labels VALUES ('C', 'team');
INSERT INTO own_samples VALUES (2, '859368e20f74e7891e6f28f18409375aa31499b8aca13766a3d7816acd38d452', '[{"type":"invoice","samples":3,"failed":0}]');
INSERT INTO pacticipants VALUES ('C', 'main', '{}', '2027-01-02T07:23:36.929Z', '2027-01-02T07:23:36.929Z');
INSERT INTO pacticipants VALUES ('P', NULL, '{}', '2027-01-02T07:23:36.929Z', '2027-01-02T07:23:36.929Z');
INSERT INTO pacts VALUES (1, 'P', 'C', 1, '2027-01-02T07:23:36.940Z');
INSERT INTO placements VALUES ('145931c0-0c48-4642-84de-751de060f26a', 'deployed', '93a928f6-d983-4868-861c-5b7ca4a2384b', 'P', 2, '', NULL, '2027-01-02T07:23:37.222Z', '2027-01-02T07:23:37.222Z');
INSERT INTO placements VALUES ('73ffc568-5cbb-48a5-8a76-28f215506746', 'released', '93a928f6-d983-4868-861c-5b7ca4a2384b', 'C', 1, '', NULL, '2027-01-02T07:23:37.277Z', '2027-01-02T07:23:37.277Z');
INSERT INTO refs VALUES ('C', 'branch', 'main', 0, '2027-01-02T07:23:36.930Z', '2027-01-02T07:23:36.930Z');
INSERT INTO refs VALUES ('C', 'tag', 'stable', 0, '2027-01-02T07:23:36.930Z', '2027-01-02T07:23:36.930Z');
INSERT INTO results VALUES (1, 1, 2, 1, 0, 'r', '2027-01-02T07:23:37.155Z', '[{"type":"invoice","samples":5,"failed":0,"description":"invoice","findings":[]}]', '{}');
INSERT INTO schema_sets VALUES ('787f199fd47b6e1d05c88367fed8b72a5dca08bd2631a111b2f586e2dd3b5ca7', '[{"direction":"sends","type":"invoice","schema":{"type":"object"}}]');
INSERT INTO summaries VALUES ('c06db8e31fe21298032352c592fa1faf9ac06ace09486504365ca356827f5446', '93a928f6-d983-4868-861c-5b7ca4a2384b', 'C', 'P', '764afeac3522363446af78f6934e5fcefbbd6943', '2027-01-02T07:23:37.310Z', '{"from":"P","to":"C","type":"invoice","content":"764afeac3522363446af78f6934e5fcefbbd6943","window":{"start":"2027-01-02T07:23:37.310Z","end":"2027-01-02T07:23:37.310Z"},"messages":9,"rejected":{"count":0,"groups":[]},"waivers":[]}');
INSERT INTO version_refs VALUES (1, 'C', 'branch', 'main', 1);
INSERT INTO version_refs VALUES (1, 'C', 'tag', 'stable', 1);
INSERT INTO versions VALUES (1, 'C', '1', NULL, NULL, NULL, NULL, '2027-01-02T07:23:36.929Z');
INSERT INTO versions VALUES (2, 'P', '1', NULL, '787f199fd47b6e1d05c88367fed8b72a5dca08bd2631a111b2f586e2dd3b5ca7', NULL, NULL, '2027-01-02T07:23:36.977Z');
INSERT INTO webhooks VALUES ('8885c087-25b4-4b01-a996-9927fda22807', '{"description":"builds","enabled":false,"events":[{"name":"contract_content_changed"}],"request":{"method":"POST","url":"http://127.0.0.1/builds"}}', '2027-01-02T07:23:37.353Z', '2027-01-02T07:23:37.353Z');
ALTER TABLE ONLY broker_migrations
    ADD CONSTRAINT broker_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY contents
    ADD CONSTRAINT contents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY contents
    ADD CONSTRAINT contents_provider_consumer_sha_key UNIQUE (provider, consumer, sha);
ALTER TABLE ONLY deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (uuid);
ALTER TABLE ONLY environments
    ADD CONSTRAINT environments_name_key UNIQUE (name);
ALTER TABLE ONLY environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (uuid);
ALTER TABLE ONLY integrations
    ADD CONSTRAINT integrations_pkey PRIMARY KEY (provider, consumer);
ALTER TABLE ONLY labels
    ADD CONSTRAINT labels_pkey PRIMARY KEY (pacticipant, name);
ALTER TABLE ONLY own_samples
    ADD CONSTRAINT own_samples_pkey PRIMARY KEY (version, run);
ALTER TABLE ONLY pacticipants
    ADD CONSTRAINT pacticipants_pkey PRIMARY KEY (name);
ALTER TABLE ONLY pacts
    ADD CONSTRAINT pacts_pkey PRIMARY KEY (version, provider);
ALTER TABLE ONLY placements
    ADD CONSTRAINT placements_pkey PRIMARY KEY (uuid);
ALTER TABLE ONLY refs
    ADD CONSTRAINT refs_pkey PRIMARY KEY (pacticipant, kind, name);
ALTER TABLE ONLY results
    ADD CONSTRAINT results_pkey PRIMARY KEY (id);
ALTER TABLE ONLY schema_sets
    ADD CONSTRAINT schema_sets_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY summaries
    ADD CONSTRAINT summaries_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY version_refs
    ADD CONSTRAINT version_refs_pkey PRIMARY KEY (version, kind, name);
ALTER TABLE ONLY versions
    ADD CONSTRAINT versions_pacticipant_number_key UNIQUE (pacticipant, number);
ALTER TABLE ONLY versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (uuid);
CREATE INDEX deliveries_by_webhook ON deliveries USING btree (webhook, created);
CREATE INDEX deliveries_waiting ON deliveries USING btree (due) WHERE (due IS NOT NULL);
CREATE INDEX integrations_by_consumer ON integrations USING btree (consumer);
CREATE INDEX pacts_by_content ON pacts USING btree (content, version);
CREATE INDEX pacts_in_order ON pacts USING btree (consumer, provider, version);
CREATE INDEX placements_by_version ON placements USING btree (version);
CREATE INDEX placements_live ON placements USING btree (pacticipant, environment) WHERE (ended IS NULL);
CREATE INDEX results_by_content ON results USING btree (content, version, id);
CREATE INDEX results_by_version ON results USING btree (version);
CREATE INDEX summaries_by_age ON summaries USING btree (ended);
CREATE INDEX summaries_by_content ON summaries USING btree (environment, content, ended);
CREATE INDEX version_refs_in_order ON version_refs USING btree (pacticipant, kind, name, "position");
CREATE INDEX versions_by_schemas ON versions USING btree (schemas) WHERE (schemas IS NOT NULL);
CREATE INDEX versions_in_order ON versions USING btree (pacticipant, id);
ALTER TABLE ONLY contents
    ADD CONSTRAINT contents_provider_consumer_fkey FOREIGN KEY (provider, consumer) REFERENCES integrations(provider, consumer) ON DELETE CASCADE;
ALTER TABLE ONLY deliveries
    ADD CONSTRAINT deliveries_webhook_fkey FOREIGN KEY (webhook) REFERENCES webhooks(uuid) ON DELETE CASCADE;
ALTER TABLE ONLY integrations
    ADD CONSTRAINT integrations_consumer_fkey FOREIGN KEY (consumer) REFERENCES pacticipants(name) ON DELETE CASCADE;
ALTER TABLE ONLY integrations
    ADD CONSTRAINT integrations_provider_fkey FOREIGN KEY (provider) REFERENCES pacticipants(name) ON DELETE CASCADE;
ALTER TABLE ONLY labels
    ADD CONSTRAINT labels_pacticipant_fkey FOREIGN KEY (pacticipant) REFERENCES pacticipants(name) ON DELETE CASCADE;
ALTER TABLE ONLY own_samples
    ADD CONSTRAINT own_samples_version_fkey FOREIGN KEY (version) REFERENCES versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY pacts
    ADD CONSTRAINT pacts_content_fkey FOREIGN KEY (content) REFERENCES contents(id) ON DELETE CASCADE;
ALTER TABLE ONLY pacts
    ADD CONSTRAINT pacts_version_fkey FOREIGN KEY (version) REFERENCES versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY placements
    ADD CONSTRAINT placements_environment_fkey FOREIGN KEY (environment) REFERENCES environments(uuid) ON DELETE CASCADE;
ALTER TABLE ONLY placements
    ADD CONSTRAINT placements_version_fkey FOREIGN KEY (version) REFERENCES versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY refs
    ADD CONSTRAINT refs_pacticipant_fkey FOREIGN KEY (pacticipant) REFERENCES pacticipants(name) ON DELETE CASCADE;
ALTER TABLE ONLY results
    ADD CONSTRAINT results_content_fkey FOREIGN KEY (content) REFERENCES contents(id) ON DELETE CASCADE;
ALTER TABLE ONLY results
    ADD CONSTRAINT results_version_fkey FOREIGN KEY (version) REFERENCES versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY summaries
    ADD CONSTRAINT summaries_environment_fkey FOREIGN KEY (environment) REFERENCES environments(uuid) ON DELETE CASCADE;
ALTER TABLE ONLY version_refs
    ADD CONSTRAINT version_refs_pacticipant_kind_name_fkey FOREIGN KEY (pacticipant, kind, name) REFERENCES refs(pacticipant, kind, name) ON DELETE CASCADE;
ALTER TABLE ONLY version_refs
    ADD CONSTRAINT version_refs_version_fkey FOREIGN KEY (version) REFERENCES versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY versions
    ADD CONSTRAINT versions_pacticipant_fkey FOREIGN KEY (pacticipant) REFERENCES pacticipants(name) ON DELETE CASCADE;
ALTER TABLE ONLY versions
    ADD CONSTRAINT versions_schemas_fkey FOREIGN KEY (schemas) REFERENCES schema_sets(hash);
