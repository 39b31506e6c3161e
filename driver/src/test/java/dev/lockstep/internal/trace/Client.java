package dev.lockstep.internal.trace;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.SettingsException;
import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Drives a recorder as a connection does, with no database. */
final class Client {
  final Recorder recorder;

  Client() throws SettingsException {
    recorder =
        new Recorder(UUID.randomUUID().toString(), Settings.load(Map.of(), Map.of()), () -> 1);
  }

  Client run(String... statements) {
    for (String sql : statements) {
      send(sql);
    }
    return this;
  }

  /** Runs a query, and takes this column's value from each row. */
  Client query(String sql, String column, Object... values) {
    FetchedRows rows = recorder.fetchedRows(send(sql));
    for (int i = 0; rows != null && i < values.length; i++) {
      rows.nextRow();
      rows.add(column, values[i]);
    }
    return this;
  }

  void commit() {
    recorder.trace().studied = true;
    recorder.committed();
    recorder.ended();
  }

  /** The keys of this table that the open transaction would wait for. */
  Set<String> keys(String table) {
    return recorder.trace().path.samples.flow().keys(recorder.trace(), table);
  }

  /** Whether the open transaction knew, before its first lock, what it has locked. */
  boolean foresaw(String table) {
    return recorder
        .trace()
        .path
        .samples
        .flowWith(recorder.trace())
        .foresaw(recorder.trace(), table);
  }

  private Call send(String sql) {
    Entry entry = new Entry(sql, Script.of(sql, MySqlSyntax.of(true, false)), null);
    Call call = new Call(null, null, Set.of(), entry, true);
    recorder.arrived(call, false);
    recorder.sending(call);
    return call;
  }
}
