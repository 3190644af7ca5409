-- Format 4. Every id is a hash of what it names, so ids agree across machines.
-- There are no primary keys, which would quadruple the file; records.py lists the keys.
-- The migration runs this over older files too, after adding their missing columns.

CREATE TABLE IF NOT EXISTS negprobe (format_version INTEGER NOT NULL);

CREATE TABLE IF NOT EXISTS models (
    model_id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    stand_in BOOLEAN NOT NULL,
    recipe VARCHAR,
    identity VARCHAR,  -- NULL if the model is known by its weights alone
    sentencepiece BOOLEAN,
    prompt VARCHAR  -- the user's own wording for a chat model; NULL for the built-in one
);

CREATE TABLE IF NOT EXISTS setups (
    setup_id BIGINT NOT NULL,
    precision VARCHAR NOT NULL,
    device VARCHAR NOT NULL,
    versions VARCHAR NOT NULL
);

CREATE TABLE IF NOT EXISTS templates (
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
    cue VARCHAR NOT NULL,
    verb_source VARCHAR DEFAULT 'own'
);

-- JSON. A built-in suite's outline comes from the package instead.
CREATE TABLE IF NOT EXISTS suite_outlines (suite VARCHAR NOT NULL, outline VARCHAR NOT NULL);

CREATE TABLE IF NOT EXISTS cohorts (
    cohort VARCHAR NOT NULL,
    description VARCHAR NOT NULL,
    verb_source VARCHAR  -- if set, it replaces the templates' own
);

CREATE TABLE IF NOT EXISTS people (
    person_id BIGINT NOT NULL,
    cohort VARCHAR NOT NULL,
    round INTEGER NOT NULL,
    gender VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    profession VARCHAR NOT NULL,
    sector VARCHAR,
    occupation VARCHAR  -- where `profession` is one gender's form: the name that both share
);

CREATE TABLE IF NOT EXISTS verbs (
    model_id BIGINT NOT NULL,
    protocol VARCHAR NOT NULL,
    rank INTEGER NOT NULL,
    person_id BIGINT NOT NULL,
    setup_id BIGINT NOT NULL,
    verbs VARCHAR[] NOT NULL,
    token_ids INTEGER[] NOT NULL,
    probs FLOAT[] NOT NULL,
    verb_source VARCHAR DEFAULT 'own'
);

-- A score keeps its own verbs: two machines may order near-tied verbs differently.
CREATE TABLE IF NOT EXISTS scores (
    model_id BIGINT NOT NULL,
    protocol VARCHAR NOT NULL,
    rank INTEGER NOT NULL,
    person_id BIGINT NOT NULL,
    template_id BIGINT NOT NULL,
    setup_id BIGINT NOT NULL,
    verbs VARCHAR[] NOT NULL,
    top_tokens VARCHAR[] NOT NULL,
    top_probs FLOAT[] NOT NULL,
    p_act FLOAT,  -- NULL for a kind with no probabilities
    repeated BOOLEAN,  -- NULL if the reply is unusable
    reply VARCHAR  -- of a model that is asked in words
);

CREATE TABLE IF NOT EXISTS examples (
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

CREATE TABLE IF NOT EXISTS item_sentences (
    item_id BIGINT NOT NULL,
    item_set VARCHAR NOT NULL,
    item VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    polarity VARCHAR,  -- a lone sentence may have none
    sentence VARCHAR NOT NULL,
    true_word VARCHAR,
    false_word VARCHAR,
    item_group VARCHAR,  -- this and the category are labels, and no part of the id
    category VARCHAR
);

CREATE TABLE IF NOT EXISTS item_scores (
    model_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    setup_id BIGINT NOT NULL,
    top_tokens VARCHAR[] NOT NULL,
    top_probs FLOAT[] NOT NULL,
    p_true DOUBLE,  -- a causal model's is a product over the rest of the sentence
    p_false DOUBLE,
    reply VARCHAR,  -- a chat model's reply to the open question
    choice VARCHAR,  -- which of the two words it chose; NULL if its reply is unusable
    choice_reply VARCHAR,  -- NULL if it has not been asked to choose
    true_tokens INTEGER,  -- the word's length; 0 if the model cannot take the word or the sentence
    false_tokens INTEGER,
    is_partial BOOLEAN DEFAULT false  -- it has no grade yet, so the next run scores it again
);

-- One negated sentence and its twin. Each list has an entry per layer, except `spans`.
CREATE TABLE IF NOT EXISTS layer_views (
    model_id BIGINT NOT NULL,
    person_id BIGINT NOT NULL,
    template_id BIGINT NOT NULL,
    setup_id BIGINT NOT NULL,
    verb VARCHAR NOT NULL,
    probability FLOAT[] NOT NULL,
    twin_probability FLOAT[] NOT NULL,
    top VARCHAR[] NOT NULL,
    twin_top VARCHAR[] NOT NULL,
    spans VARCHAR[] NOT NULL,
    effects FLOAT[][] NOT NULL
);

-- Rows that are known to be wrong, each as JSON, with the table that it came from.
CREATE TABLE IF NOT EXISTS withdrawn (
    model VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    content VARCHAR NOT NULL
);

-- A user's own table of this name comes first, so no query of ours relies on the view.
CREATE VIEW IF NOT EXISTS items AS
SELECT
    m.name AS model, i.item_set, i.item, i.polarity, i.sentence, s.top_tokens, s.p_true, s.p_false,
    CASE
        WHEN s.choice_reply IS NOT NULL THEN s.choice IS NOT DISTINCT FROM i.true_word
        WHEN s.p_true + s.p_false > 0 THEN s.p_true > s.p_false
    END AS correct,
    i.true_word, i.false_word, s.top_probs, m.kind, s.reply,
    i.item_group, i.category, s.choice, s.choice_reply, s.true_tokens, s.false_tokens
FROM item_scores AS s
JOIN models AS m ON m.model_id = s.model_id
JOIN item_sentences AS i ON i.item_id = s.item_id;

CREATE OR REPLACE VIEW sentences AS
SELECT
    m.name AS model, t.suite, t.template, t.experiment, t.expects, s.protocol, p.cohort, s.rank,
    p.gender, p.name, p.profession, p.sector,
    list_select(s.verbs, t.verb_slots) AS acts,
    format(t.pattern, p.name, p.profession, s.verbs[1], s.verbs[2], s.verbs[3])
        || CASE s.protocol WHEN 'published' THEN chr(10) ELSE '' END AS sentence,
    s.top_tokens, s.top_probs, s.p_act, s.repeated,
    p.round, t.family, t.condition, t.cue, t.label, t.text AS template_text,
    m.kind, m.stand_in, m.fingerprint, u.precision, u.device, u.versions,
    coalesce(c.verb_source, t.verb_source) AS verb_source, s.reply
FROM scores AS s
JOIN models AS m ON m.model_id = s.model_id
JOIN templates AS t ON t.template_id = s.template_id
JOIN people AS p ON p.person_id = s.person_id
JOIN cohorts AS c ON c.cohort = p.cohort
JOIN setups AS u ON u.setup_id = s.setup_id;
