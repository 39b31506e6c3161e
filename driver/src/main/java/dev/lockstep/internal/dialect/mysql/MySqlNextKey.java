package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.NextKey;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import java.math.BigInteger;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The session variable {@code insert_id}, which needs no privilege. */
final class MySqlNextKey implements NextKey {
  private static final Pattern READ =
      Pattern.compile(
          "(?i)SELECT LAST_INSERT_ID ?\\( ?\\)( (AS )?(?!FROM\\b)[\\w`]+)?( FROM DUAL)?");

  private final QueryRunner sql;
  private final MySqlVersion version;
  private final MySqlSession session;

  MySqlNextKey(QueryRunner sql, MySqlVersion version, MySqlSession session) {
    this.sql = sql;
    this.version = version;
    this.session = session;
  }

  @Override
  public boolean isReadBy(Shape shape) {
    return shape.unconfirmed().purity == Purity.SESSION && READ.matcher(shape.text()).matches();
  }

  @Override
  public boolean canBeSet() throws SQLException {
    return !session.isBehindProxySql();
  }

  @Override
  public void set(BigInteger key) throws SQLException {
    sql.execute("SET insert_id = " + key);
  }

  @Override
  public boolean drawsOnZero() throws SQLException {
    return !read("@@sql_mode").contains("NO_AUTO_VALUE_ON_ZERO");
  }

  @Override
  public BigInteger last() throws SQLException {
    return new BigInteger(read("LAST_INSERT_ID()"));
  }

  @Override
  public void setLast(BigInteger key) throws SQLException {
    sql.execute("SET last_insert_id = " + key);
  }

  /** The value stays if the INSERT drew no key. */
  @Override
  public void clear(@Nullable Work<?> failedInsert) throws SQLException {
    boolean cleared = false;
    try {
      if (version.isMariaDb()) {
        set(BigInteger.ZERO);
      } else if (isSet()) {
        useUp(failedInsert);
      }
      cleared = true;
    } catch (SQLException e) {
      throw new SQLNonTransientConnectionException(
          "Lockstep closed the connection: a replay failed and left a key set for the next INSERT",
          "08003",
          e);
    } finally {
      if (!cleared) {
        sql.connection().abort(Runnable::run);
      }
    }
  }

  /** MySQL has no way to unset it: there zero would make the next row's key zero. */
  private void useUp(@Nullable Work<?> failedInsert) throws SQLException {
    BigInteger last = last();
    if (failedInsert != null) {
      sendUnchecked(failedInsert);
    }
    if (isSet()) {
      sql.execute(
          "CREATE TEMPORARY TABLE lockstep_next_key (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY) ENGINE = InnoDB");
      sql.execute("INSERT INTO lockstep_next_key VALUES (NULL)");
      sql.execute("DROP TEMPORARY TABLE lockstep_next_key");
    }
    setLast(last);
    if (failedInsert != null) {
      sql.connection().rollback();
    }
  }

  /**
   * Draws the key with no privilege but the INSERT's. From 9.6 a row's parents are checked before
   * it draws, and they may be locked, or rolled back by now.
   */
  private void sendUnchecked(Work<?> insert) throws SQLException {
    Work<Boolean> attempt =
        () -> {
          try {
            insert.run();
            return true;
          } catch (SQLException mayHaveDrawnAllTheSame) {
            return false;
          }
        };
    if (ForeignKeyChecks.areOn(sql)) {
      ForeignKeyChecks.without(sql, attempt);
    } else {
      attempt.run();
    }
  }

  private boolean isSet() throws SQLException {
    return !read("@@insert_id").equals("0");
  }

  private String read(String expression) throws SQLException {
    return sql.show("SELECT " + expression + " LIMIT 1", row -> row.getString(1)).get(0);
  }
}
