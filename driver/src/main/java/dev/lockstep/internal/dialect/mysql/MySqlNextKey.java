package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.NextKey;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import java.math.BigInteger;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.List;
import java.util.regex.Pattern;

/** The session variable {@code insert_id}, which needs no privilege. */
final class MySqlNextKey implements NextKey {
  private static final Pattern READ =
      Pattern.compile(
          "(?i)SELECT LAST_INSERT_ID ?\\( ?\\)( (AS )?(?!FROM\\b)[\\w`]+)?( FROM DUAL)?");

  private final QueryRunner sql;
  private final MySqlVersion version;

  MySqlNextKey(QueryRunner sql, MySqlVersion version) {
    this.sql = sql;
    this.version = version;
  }

  @Override
  public boolean isReadBy(Shape shape) {
    return shape.purity() == Purity.SESSION && READ.matcher(shape.text()).matches();
  }

  @Override
  public void set(BigInteger key) throws SQLException {
    sql.execute("SET insert_id = " + key);
  }

  /**
   * The value stays if the INSERT failed before it drew a key. MySQL has no way to unset it: there
   * zero would make the next row's key zero.
   */
  @Override
  public void clear() throws SQLException {
    boolean cleared = false;
    try {
      if (version.isMariaDb()) {
        set(BigInteger.ZERO);
      } else if (!sql.show("SELECT @@insert_id LIMIT 1", row -> row.getString(1))
          .equals(List.of("0"))) {
        throw new SQLNonTransientConnectionException(
            "Lockstep closed the connection: a replay failed and left a key set for the next INSERT",
            "08003");
      }
      cleared = true;
    } finally {
      if (!cleared) {
        sql.connection().abort(Runnable::run);
      }
    }
  }
}
