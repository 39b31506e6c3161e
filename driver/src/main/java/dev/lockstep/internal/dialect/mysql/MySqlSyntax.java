package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Rule;
import dev.lockstep.internal.sql.SequenceDraws;
import dev.lockstep.internal.sql.Syntax;
import java.util.List;

/** How MySQL and MariaDB read SQL text. */
public final class MySqlSyntax extends Syntax {
  private static final List<Syntax> VARIANTS =
      List.of(
          new MySqlSyntax(false, false),
          new MySqlSyntax(false, true),
          new MySqlSyntax(true, false),
          new MySqlSyntax(true, true));

  private MySqlSyntax(boolean backslashEscapes, boolean ansiQuotes) {
    super(
        backslashEscapes,
        Rule.HASH_COMMENTS,
        Rule.SPACE_AFTER_DASHES,
        Rule.UNNESTED_COMMENTS,
        Rule.EXECUTABLE_COMMENTS,
        Rule.HINT_COMMENTS,
        Rule.BACKQUOTED_NAMES,
        Rule.NON_ASCII_IS_LETTER,
        Rule.NAMES_START_WITH_DIGITS,
        Rule.NAMES_KEEP_CASE,
        Rule.ONE_CHARACTER_ESCAPES,
        Rule.NO_UNICODE_ESCAPES,
        Rule.CHARSET_INTRODUCERS,
        Rule.HEX_IS_BYTES,
        Rule.LOGICAL_SYMBOLS,
        Rule.BINARY_OPERATOR,
        Rule.INTERVAL_EXPRESSIONS,
        Rule.NEXTVAL_TAKES_NAME,
        Rule.VERB_MODIFIERS,
        Rule.SELECT_INTO_VARIABLES,
        Rule.DELETE_USING_TARGETS,
        Rule.LOCK_TABLES_COMMITS);
    if (!ansiQuotes) {
      rules.add(Rule.DOUBLE_QUOTED_STRINGS);
    }
    addFunctions(
        Purity.PURE,
        "adddate addtime aes_decrypt aes_encrypt any_value bin bin_to_uuid bit_count charset coercibility collation compress conv convert convert_tz crc32 curdate curtime date_add date_format date_sub datediff datetime day dayname dayofmonth dayofweek dayofyear elt export_set field find_in_set format from_base64 from_days from_unixtime get_format group_concat hex hour if ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa instr is_ipv4 is_ipv6 is_uuid isnull json_array_append json_array_insert json_compact json_contains json_contains_path json_depth json_exists json_extract json_insert json_keys json_length json_merge json_merge_patch json_merge_preserve json_overlaps json_pretty json_quote json_remove json_replace json_search json_set json_table columns json_type json_unquote json_valid last_day lcase locate log2 make_set makedate maketime match mbrcontains md5 microsecond mid minute month monthname oct ord partition period_add period_diff point pow quarter quote regexp_instr reverse sec_to_time second sha sha1 sha2 soundex space st_asbinary st_asgeojson st_astext st_contains st_distance st_distance_sphere st_geomfromtext st_geomfromwkb st_intersects st_srid st_within st_x st_y std str_to_date strcmp subdate substring_index subtime sysdate time_format time_to_sec timediff timestampadd timestampdiff to_base64 to_days to_seconds truncate ucase uncompress unhex unix_timestamp user utc_date utc_time utc_timestamp uuid_to_bin value version week weekday weekofyear year yearweek");
    addFunctions(
        Purity.VARYING, "rand random_bytes sleep sys_guid uuid uuid_short uuid_v4 uuid_v7");
    addFunctions(
        Purity.SESSION,
        "connection_id database found_rows get_lock is_free_lock is_used_lock last_insert_id lastval release_all_locks release_lock row_count schema setval");
    addValueWords("UTC_DATE UTC_TIME UTC_TIMESTAMP SYSDATE ROWNUM");
    sequenceDraws =
        new SequenceDraws(
            SequenceDraws.NEXT_VALUE_OR_COLUMN + "|NEXTVAL \\( " + SequenceDraws.DOTTED + "\\) ",
            "DUAL ");
  }

  public static Syntax of(boolean backslashEscapes, boolean ansiQuotes) {
    return VARIANTS.get((backslashEscapes ? 2 : 0) + (ansiQuotes ? 1 : 0));
  }
}
