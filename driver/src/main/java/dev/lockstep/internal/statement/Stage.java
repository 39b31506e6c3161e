package dev.lockstep.internal.statement;

import java.sql.SQLException;

/** One stage of a call's way to the vendor's driver. */
@FunctionalInterface
public interface Stage {
  Result run(Call call, VendorStatement statement) throws SQLException;
}
