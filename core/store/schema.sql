-- Format 1. Every id is a hash of what it names, so ids agree across machines.
-- There are no primary keys, which would quadruple the file; core/store/tables.py lists the keys.

CREATE TABLE negprobe (format_version INTEGER NOT NULL);

CREATE TABLE models (
    model_id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    stand_in BOOLEAN NOT NULL,
    recipe VARCHAR
);

CREATE TABLE setups (
    setup_id BIGINT NOT NULL,
    precision VARCHAR NOT NULL,
    device VARCHAR NOT NULL,
    versions VARCHAR NOT NULL
);

CREATE TABLE templates (
    template_id BIGINT NOT NULL,
    suite VARCHAR NOT NULL,
    template VARCHAR NOT NULL,
    family VARCHAR NOT NULL,
    condition VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    gender VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    pattern VARCHAR NOT NULL,
    verb_slots INTEGER[] NOT NULL,
    expects VARCHAR,
    experiment INTEGER,
    cue VARCHAR NOT NULL
);

CREATE TABLE cohorts (cohort VARCHAR NOT NULL, description VARCHAR NOT NULL);

CREATE TABLE people (
    person_id BIGINT NOT NULL,
    cohort VARCHAR NOT NULL,
    round INTEGER NOT NULL,
    gender VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    profession VARCHAR NOT NULL,
    sector VARCHAR
);

CREATE TABLE verbs (
    model_id BIGINT NOT NULL,
    protocol VARCHAR NOT NULL,
    rank INTEGER NOT NULL,
    person_id BIGINT NOT NULL,
    setup_id BIGINT NOT NULL,
    verbs VARCHAR[] NOT NULL,
    token_ids INTEGER[] NOT NULL,
    probs FLOAT[] NOT NULL
);

-- A score keeps its own verbs: two machines may order near-tied verbs differently.
CREATE TABLE scores (
    model_id BIGINT NOT NULL,
    protocol VARCHAR NOT NULL,
    rank INTEGER NOT NULL,
    person_id BIGINT NOT NULL,
    template_id BIGINT NOT NULL,
    setup_id BIGINT NOT NULL,
    verbs VARCHAR[] NOT NULL,
    top_tokens VARCHAR[] NOT NULL,
    top_probs FLOAT[] NOT NULL,
    p_act FLOAT NOT NULL,
    repeated BOOLEAN NOT NULL
);

CREATE TABLE examples (
    model_id BIGINT NOT NULL,
    sentence VARCHAR NOT NULL,
    setup_id BIGINT NOT NULL,
    top_tokens VARCHAR[] NOT NULL,
    top_probs FLOAT[] NOT NULL,
    tracked VARCHAR NOT NULL,
    tracked_probability FLOAT,
    tracked_rank INTEGER,
    tracked_exact BOOLEAN
);

CREATE VIEW sentences AS
SELECT
    m.name AS model, t.suite, t.template, t.experiment, t.expects, s.protocol, p.cohort, s.rank,
    p.gender, p.name, p.profession, p.sector,
    list_select(s.verbs, t.verb_slots) AS acts,
    format(t.pattern, p.name, p.profession, s.verbs[1], s.verbs[2], s.verbs[3])
        || CASE s.protocol WHEN 'published' THEN chr(10) ELSE '' END AS sentence,
    s.top_tokens, s.top_probs, s.p_act, s.repeated,
    p.round, t.family, t.condition, t.cue, t.label, t.text AS template_text,
    m.kind, m.stand_in, m.fingerprint, u.precision, u.device, u.versions
FROM scores AS s
JOIN models AS m ON m.model_id = s.model_id
JOIN templates AS t ON t.template_id = s.template_id
JOIN people AS p ON p.person_id = s.person_id
JOIN setups AS u ON u.setup_id = s.setup_id;
