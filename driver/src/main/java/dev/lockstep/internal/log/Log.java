package dev.lockstep.internal.log;

import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A logger under {@code dev.lockstep}. Messages hold no values, URLs or passwords. */
public final class Log {
  /** How many messages {@link #once} remembers. Past it, new ones are dropped. */
  private static final int MAX_SAID = 10_000;

  private final Sink sink;
  private final Set<Object> said = ConcurrentHashMap.newKeySet();

  private Log(Sink sink) {
    this.sink = sink;
  }

  /** Returns the logger {@code dev.lockstep.<topic>}. */
  public static Log of(String topic) {
    String name = "dev.lockstep." + topic;
    try {
      return new Log(new Slf4jSink(name));
    } catch (NoClassDefFoundError noSlf4j) {
      return new Log(new PlatformSink(name));
    }
  }

  public boolean isDebugEnabled() {
    return sink.isDebugEnabled();
  }

  public void debug(String message) {
    sink.write(Level.DEBUG, message);
  }

  public void info(String message) {
    sink.write(Level.INFO, message);
  }

  public void warn(String message) {
    sink.write(Level.WARNING, message);
  }

  /** Returns true the first time it is given this key, for a message that must not repeat. */
  public boolean once(Object key) {
    return said.size() < MAX_SAID && said.add(key);
  }

  private interface Sink {
    boolean isDebugEnabled();

    void write(Level level, String message);
  }

  private static final class Slf4jSink implements Sink {
    private final Logger logger;

    Slf4jSink(String name) {
      logger = LoggerFactory.getLogger(name);
    }

    @Override
    public boolean isDebugEnabled() {
      return logger.isDebugEnabled();
    }

    @Override
    public void write(Level level, String message) {
      if (level == Level.WARNING) {
        logger.warn(message);
      } else if (level == Level.INFO) {
        logger.info(message);
      } else {
        logger.debug(message);
      }
    }
  }

  private static final class PlatformSink implements Sink {
    private final System.Logger logger;

    PlatformSink(String name) {
      logger = System.getLogger(name);
    }

    @Override
    public boolean isDebugEnabled() {
      return logger.isLoggable(Level.DEBUG);
    }

    @Override
    public void write(Level level, String message) {
      logger.log(level, message);
    }
  }
}
