package dev.lockstep.internal.dialect.h2;

import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Rule;
import dev.lockstep.internal.sql.SequenceDraws;
import dev.lockstep.internal.sql.Syntax;

/** How H2 reads SQL text. */
public final class H2Syntax extends Syntax {
  private static final Syntax INSTANCE = new H2Syntax();

  private H2Syntax() {
    super(
        /* backslashEscapes= */ false,
        Rule.UNICODE_SPACES,
        Rule.SLASH_COMMENTS,
        Rule.CARRIAGE_RETURN_ENDS_COMMENT,
        Rule.BACKQUOTED_NAMES,
        Rule.E_STRINGS,
        Rule.DOLLAR_STRINGS,
        Rule.HEX_IS_BYTES,
        Rule.TABLES_HIDE_CTES,
        Rule.IGNORE_MODIFIER,
        Rule.MERGE_WITH_KEY,
        Rule.CALL_TAKES_EXPRESSION,
        Rule.NO_BLOCKS);
    addFunctions(
        Purity.PURE,
        "any_value array_agg array_append array_cat array_contains array_get array_length array_slice bitand bitnot bitor bitxor bool_and bool_or btrim cardinality casewhen chr convert curdate curtime date_trunc dateadd datediff day day_of_month day_of_week day_of_year dayname dayofmonth dayofweek dayofyear decode every formatdatetime group_concat h2version hash hextoraw hour ifnull instr iso_week iso_year last_day lcase listagg locate median minute mode month monthname nvl nvl2 parsedatetime quarter rawtohex rownum second soundex space string_agg stringtoutf8 system_range timestampadd timestampdiff to_char translate trunc truncate ucase unnest user utf8tostring week year");
    addFunctions(Purity.VARYING, "nextval rand random random_uuid secure_rand uuid");
    addFunctions(
        Purity.SESSION,
        "current_schema currval database identity last_insert_id lastval schema scope_identity session_id transaction_id");
    addValueWords(
        "USER SESSION_USER SYSTEM_USER CURRENT_SCHEMA CURRENT_CATALOG CURRENT_PATH UNKNOWN ROWNUM SYSDATE SYSTIMESTAMP");
    sequenceDraws =
        new SequenceDraws(
            SequenceDraws.NEXT_VALUE_OR_COLUMN + "|(PG_CATALOG \\. )?" + SequenceDraws.FUNCTION,
            "DUAL |SYSTEM_RANGE" + SequenceDraws.RANGE);
  }

  public static Syntax of() {
    return INSTANCE;
  }
}
