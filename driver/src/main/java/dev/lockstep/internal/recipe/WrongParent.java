package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.log.Log;
import java.util.List;

/** A {@code parent} setting does not fit the database's tables. Statements run without it. */
final class WrongParent extends Exception {
  private static final long serialVersionUID = 1;
  private static final Log log = Log.of("driver");

  WrongParent(Parent setting, String what) {
    super(setting.key() + " is wrong: " + what + ".", null, false, /* writableStackTrace= */ false);
  }

  void logOnce(String server) {
    String message = getMessage() + " Statements run without that setting until it is mended.";
    if (log.once(List.of(server, message))) {
      log.error(message);
    }
  }
}
