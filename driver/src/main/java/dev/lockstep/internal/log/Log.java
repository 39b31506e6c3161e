package dev.lockstep.internal.log;

import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A logger under {@code dev.lockstep}. Messages hold no values, URLs or passwords. A broken
 * appender fails nothing.
 */
public abstract class Log {
  /** How many keys {@link #once} remembers. Past it, new messages are dropped. */
  private static final int MAX_KEYS = 10_000;

  private final Set<Object> logged = ConcurrentHashMap.newKeySet();

  private Log() {}

  /** Returns the logger {@code dev.lockstep.<topic>}. */
  public static Log of(String topic) {
    // As a module, Lockstep must still reach an SLF4J that is on the class path.
    Log.class.getModule().addReads(ClassLoader.getSystemClassLoader().getUnnamedModule());
    String name = "dev.lockstep." + topic;
    try {
      return new Slf4j(LoggerFactory.getLogger(name));
    } catch (NoClassDefFoundError noSlf4j) {
      return new Platform(System.getLogger(name));
    }
  }

  public abstract boolean isDebugEnabled();

  abstract void log(Level level, String message);

  public void debug(String message) {
    Faults.guard(() -> log(Level.DEBUG, message));
  }

  public void info(String message) {
    Faults.guard(() -> log(Level.INFO, message));
  }

  public void warn(String message) {
    Faults.guard(() -> log(Level.WARNING, message));
  }

  public void error(String message) {
    Faults.guard(() -> log(Level.ERROR, message));
  }

  /** Returns true the first time it is given this key, for a message that must not repeat. */
  public boolean once(Object key) {
    return logged.size() < MAX_KEYS && logged.add(key);
  }

  private static final class Slf4j extends Log {
    private final Logger logger;

    Slf4j(Logger logger) {
      this.logger = logger;
    }

    @Override
    public boolean isDebugEnabled() {
      return logger.isDebugEnabled();
    }

    @Override
    void log(Level level, String message) {
      if (level == Level.DEBUG) {
        logger.debug(message);
      } else if (level == Level.INFO) {
        logger.info(message);
      } else if (level == Level.WARNING) {
        logger.warn(message);
      } else {
        logger.error(message);
      }
    }
  }

  private static final class Platform extends Log {
    private final System.Logger logger;

    Platform(System.Logger logger) {
      this.logger = logger;
    }

    @Override
    public boolean isDebugEnabled() {
      return logger.isLoggable(Level.DEBUG);
    }

    @Override
    void log(Level level, String message) {
      logger.log(level, message);
    }
  }
}
