package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Rule;
import dev.lockstep.internal.sql.SequenceDraws;
import dev.lockstep.internal.sql.Syntax;

/** How PostgreSQL reads SQL text. */
public final class PostgresSyntax extends Syntax {
  private static final Syntax PLAIN = new PostgresSyntax(false);
  private static final Syntax ESCAPING = new PostgresSyntax(true);

  private PostgresSyntax(boolean backslashEscapes) {
    super(
        backslashEscapes,
        Rule.CARRIAGE_RETURN_ENDS_COMMENT,
        Rule.NON_ASCII_IS_LETTER,
        Rule.LOWER_CASE_NAMES,
        Rule.E_STRINGS,
        Rule.BACKSLASH_ESCAPES_IN_E_STRINGS,
        Rule.DOLLAR_STRINGS,
        Rule.TAGGED_DOLLAR_STRINGS,
        Rule.DOLLAR_PARAMETERS,
        Rule.CUSTOM_OPERATORS,
        Rule.NO_SEQUENCE_COLUMNS,
        Rule.NO_VALUES_FUNCTION,
        Rule.NO_DUAL,
        Rule.ONLY_BEFORE_TABLE,
        Rule.LATERAL_FUNCTIONS,
        Rule.RESERVED_CLAUSE_WORDS,
        Rule.SELECT_INTO_TABLE,
        Rule.FIELD_ASSIGNMENTS,
        Rule.DELETE_USING_SOURCES,
        Rule.ONLY_ATOMIC_BLOCKS);
    builtInSchema = "pg_catalog";
    temporarySchema = "pg_temp";
    addFunctions(
        Purity.PURE,
        "age array_agg array_append array_cat array_dims array_fill array_length array_lower array_position array_positions array_prepend array_remove array_replace array_to_json array_to_string array_upper bool_and bool_or btrim cardinality cbrt chr clock_timestamp convert_from convert_to corr covar_pop covar_samp current_database date_bin date_part date_trunc daterange decode encode every format gcd generate_series generate_subscripts initcap int4range int8range isempty isfinite json_agg json_array_elements json_array_elements_text json_array_length json_build_array json_build_object json_each json_each_text json_extract_path json_extract_path_text json_object_agg json_object_keys json_populate_record json_populate_recordset json_strip_nulls json_to_record json_to_recordset json_typeof jsonb_agg jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each jsonb_each_text jsonb_exists jsonb_exists_all jsonb_exists_any jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_match jsonb_path_query jsonb_path_query_array jsonb_path_query_first jsonb_populate_record jsonb_populate_recordset jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_typeof hashtext justify_days justify_hours justify_interval lcm make_date make_interval make_time make_timestamp make_timestamptz md5 mode num_nonnulls num_nulls numrange overlay pg_typeof phraseto_tsquery plainto_tsquery point pow quote_ident quote_literal quote_nullable regexp_count regexp_instr regexp_match regexp_matches regexp_split_to_array regexp_split_to_table reverse row_to_json setweight sha224 sha256 sha384 sha512 split_part starts_with statement_timestamp string_agg string_to_array strpos text timezone to_char to_date to_hex to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector transaction_timestamp translate trunc ts_headline ts_rank ts_rank_cd tsrange tstzrange unnest version websearch_to_tsquery width_bucket");
    addFunctions(
        Purity.VARYING,
        "gen_random_uuid nextval pg_sleep pg_sleep_for random uuid_generate_v1 uuid_generate_v4 uuidv4 uuidv7");
    addFunctions(
        Purity.SESSION,
        "current_schema current_schemas current_setting currval lastval pg_advisory_lock pg_advisory_lock_shared pg_advisory_unlock pg_advisory_unlock_all pg_advisory_unlock_shared pg_advisory_xact_lock pg_advisory_xact_lock_shared pg_backend_pid pg_current_xact_id pg_notify pg_try_advisory_lock pg_try_advisory_lock_shared pg_try_advisory_xact_lock pg_try_advisory_xact_lock_shared set_config setseed setval txid_current txid_current_snapshot");
    addValueWords("USER SESSION_USER SYSTEM_USER CURRENT_SCHEMA CURRENT_CATALOG");
    sequenceDraws =
        new SequenceDraws(
            "(PG_CATALOG \\. )?" + SequenceDraws.FUNCTION, "GENERATE_SERIES" + SequenceDraws.RANGE);
  }

  public static Syntax of(boolean backslashEscapes) {
    return backslashEscapes ? ESCAPING : PLAIN;
  }
}
