package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Syntax.Flavor;
import java.util.HashMap;
import java.util.Map;

/** The built-in functions of each flavor. Any other name may be the user's own, and do anything. */
final class Functions {
  private static final String PURE_EVERYWHERE =
      "abs acos ascii asin atan atan2 avg bit_and bit_length bit_or bit_xor cast ceil ceiling char char_length character character_length coalesce concat concat_ws cos cot count cume_dist current_date current_time current_timestamp current_user date decimal degrees dense_rank exp extract first_value floor greatest grouping json_array json_arrayagg json_object json_objectagg json_query json_value lag last_value lead least left length ln localtime localtimestamp log log10 lower lpad ltrim max min mod now nth_value ntile nullif numeric octet_length percent_rank percentile_cont percentile_disc pi position power radians rank regexp_like regexp_replace regexp_substr repeat replace right round row_number rpad rtrim sign sin sqrt stddev stddev_pop stddev_samp substr substring sum tan time timestamp trim upper var_pop var_samp varchar variance";

  private static final Map<String, Purity> MYSQL =
      table(
          "adddate addtime aes_decrypt aes_encrypt any_value bin bin_to_uuid bit_count charset coercibility collation compress conv convert convert_tz crc32 curdate curtime date_add date_format date_sub datediff datetime day dayname dayofmonth dayofweek dayofyear elt export_set field find_in_set format from_base64 from_days from_unixtime get_format group_concat hex hour if ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa instr is_ipv4 is_ipv6 is_uuid isnull json_array_append json_array_insert json_compact json_contains json_contains_path json_depth json_exists json_extract json_insert json_keys json_length json_merge json_merge_patch json_merge_preserve json_overlaps json_pretty json_quote json_remove json_replace json_search json_set json_table columns json_type json_unquote json_valid last_day lcase locate log2 make_set makedate maketime match mbrcontains md5 microsecond mid minute month monthname oct ord partition period_add period_diff point pow quarter quote regexp_instr reverse sec_to_time second sha sha1 sha2 soundex space st_asbinary st_asgeojson st_astext st_contains st_distance st_distance_sphere st_geomfromtext st_geomfromwkb st_intersects st_srid st_within st_x st_y std str_to_date strcmp subdate substring_index subtime sysdate time_format time_to_sec timediff timestampadd timestampdiff to_base64 to_days to_seconds truncate ucase uncompress unhex unix_timestamp user utc_date utc_time utc_timestamp uuid_to_bin value version week weekday weekofyear year yearweek",
          "rand random_bytes sleep sys_guid uuid uuid_short uuid_v4 uuid_v7",
          "connection_id database found_rows get_lock is_free_lock is_used_lock last_insert_id lastval release_all_locks release_lock row_count schema setval");

  private static final Map<String, Purity> POSTGRESQL =
      table(
          "age array_agg array_append array_cat array_dims array_fill array_length array_lower array_position array_positions array_prepend array_remove array_replace array_to_json array_to_string array_upper bool_and bool_or btrim cardinality cbrt chr clock_timestamp convert_from convert_to corr covar_pop covar_samp current_database date_bin date_part date_trunc daterange decode encode every format gcd generate_series generate_subscripts initcap int4range int8range isempty isfinite json_agg json_array_elements json_array_elements_text json_array_length json_build_array json_build_object json_each json_each_text json_extract_path json_extract_path_text json_object_agg json_object_keys json_populate_record json_populate_recordset json_strip_nulls json_to_record json_to_recordset json_typeof jsonb_agg jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each jsonb_each_text jsonb_exists jsonb_exists_all jsonb_exists_any jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_match jsonb_path_query jsonb_path_query_array jsonb_path_query_first jsonb_populate_record jsonb_populate_recordset jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_typeof hashtext justify_days justify_hours justify_interval lcm make_date make_interval make_time make_timestamp make_timestamptz md5 mode num_nonnulls num_nulls numrange overlay pg_typeof phraseto_tsquery plainto_tsquery point pow quote_ident quote_literal quote_nullable regexp_count regexp_instr regexp_match regexp_matches regexp_split_to_array regexp_split_to_table reverse row_to_json setweight sha224 sha256 sha384 sha512 split_part starts_with statement_timestamp string_agg string_to_array strpos text timezone to_char to_date to_hex to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector transaction_timestamp translate trunc ts_headline ts_rank ts_rank_cd tsrange tstzrange unnest version websearch_to_tsquery width_bucket",
          "gen_random_uuid nextval pg_sleep pg_sleep_for random uuid_generate_v1 uuid_generate_v4 uuidv4 uuidv7",
          "current_schema current_schemas current_setting currval lastval pg_advisory_lock pg_advisory_lock_shared pg_advisory_unlock pg_advisory_unlock_all pg_advisory_unlock_shared pg_advisory_xact_lock pg_advisory_xact_lock_shared pg_backend_pid pg_current_xact_id pg_notify pg_try_advisory_lock pg_try_advisory_lock_shared pg_try_advisory_xact_lock pg_try_advisory_xact_lock_shared set_config setseed setval txid_current txid_current_snapshot");

  private static final Map<String, Purity> H2 =
      table(
          "any_value array_agg array_append array_cat array_contains array_get array_length array_slice bitand bitnot bitor bitxor bool_and bool_or btrim cardinality casewhen chr convert curdate curtime date_trunc dateadd datediff day day_of_month day_of_week day_of_year dayname dayofmonth dayofweek dayofyear decode every formatdatetime group_concat h2version hash hextoraw hour ifnull instr iso_week iso_year last_day lcase listagg locate median minute mode month monthname nvl nvl2 parsedatetime quarter rawtohex rownum second soundex space string_agg stringtoutf8 system_range timestampadd timestampdiff to_char translate trunc truncate ucase unnest user utf8tostring week year",
          "nextval rand random random_uuid secure_rand uuid",
          "current_schema currval database identity last_insert_id lastval schema scope_identity session_id transaction_id");

  private static final Map<String, Purity> DAMENG =
      table(
          "add_days add_months bitand chr convert curdate curtime date_format dateadd datediff datepart day dayname dayofmonth dayofweek dayofyear decode empty_blob empty_clob find_in_set from_unixtime getdate hextoraw hour if ifnull initcap instr isnull last_day lcase len lengthb listagg locate median minute month monthname months_between next_day number numtodsinterval numtoyminterval nvl nvl2 quarter rawtohex regexp_count regexp_instr reverse second soundex space substrb sysdate systimestamp timestampadd timestampdiff to_char to_date to_number to_timestamp translate trunc truncate ucase unix_timestamp varchar2 week weekday wm_concat year",
          "guid newid rand sleep sys_guid",
          "ident_current scope_identity sessid sys_context userenv");

  private Functions() {}

  private static Map<String, Purity> table(String pure, String varying, String session) {
    Map<String, Purity> table = new HashMap<>();
    Token.keys(PURE_EVERYWHERE + " " + pure).forEach(name -> table.put(name, Purity.PURE));
    Token.keys(varying).forEach(name -> table.put(name, Purity.VARYING));
    Token.keys(session).forEach(name -> table.put(name, Purity.SESSION));
    return table;
  }

  static Purity purityOf(String lowerCaseName, Flavor flavor) {
    return tableOf(flavor).getOrDefault(lowerCaseName, Purity.UNKNOWN);
  }

  private static Map<String, Purity> tableOf(Flavor flavor) {
    switch (flavor) {
      case MYSQL:
        return MYSQL;
      case POSTGRESQL:
        return POSTGRESQL;
      case H2:
        return H2;
      case DAMENG:
        return DAMENG;
    }
    throw new IllegalArgumentException("No rules for " + flavor);
  }
}
