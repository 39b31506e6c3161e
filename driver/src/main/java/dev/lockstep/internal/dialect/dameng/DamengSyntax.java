package dev.lockstep.internal.dialect.dameng;

import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Rule;
import dev.lockstep.internal.sql.SequenceDraws;
import dev.lockstep.internal.sql.Syntax;

/** How DM8 reads SQL text. */
public final class DamengSyntax extends Syntax {
  private static final Syntax PLAIN = new DamengSyntax(false);
  private static final Syntax ESCAPING = new DamengSyntax(true);

  private DamengSyntax(boolean backslashEscapes) {
    super(
        backslashEscapes,
        Rule.UNCERTAIN_COMMENTS,
        Rule.HINT_COMMENTS,
        Rule.HASH_IN_NAMES,
        Rule.Q_STRINGS,
        Rule.NAMED_PARAMETERS,
        Rule.DATABASE_LINKS,
        Rule.RETURN_CLAUSE,
        Rule.MULTI_TABLE_INSERT,
        Rule.WRITES_ALIAS_OF_SOURCE,
        Rule.DECLARATIONS_BEFORE_BEGIN);
    addFunctions(
        Purity.PURE,
        "add_days add_months bitand chr convert curdate curtime date_format dateadd datediff datepart day dayname dayofmonth dayofweek dayofyear decode empty_blob empty_clob find_in_set from_unixtime getdate hextoraw hour if ifnull initcap instr isnull last_day lcase len lengthb listagg locate median minute month monthname months_between next_day number numtodsinterval numtoyminterval nvl nvl2 quarter rawtohex regexp_count regexp_instr reverse second soundex space substrb sysdate systimestamp timestampadd timestampdiff to_char to_date to_number to_timestamp translate trunc truncate ucase unix_timestamp varchar2 week weekday wm_concat year");
    addFunctions(Purity.VARYING, "guid newid rand sleep sys_guid");
    addFunctions(Purity.SESSION, "ident_current scope_identity sessid sys_context userenv");
    addValueWords("USER UID LEVEL ROWNUM SYSDATE SYSTIMESTAMP");
    sequenceDraws =
        new SequenceDraws(
            SequenceDraws.NEXT_VALUE_OR_COLUMN, "DUAL (CONNECT BY (LEVEL|ROWNUM) <=? \\? )?");
  }

  public static Syntax of(boolean backslashEscapes) {
    return backslashEscapes ? ESCAPING : PLAIN;
  }
}
