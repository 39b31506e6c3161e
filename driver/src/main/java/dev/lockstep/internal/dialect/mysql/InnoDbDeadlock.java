package dev.lockstep.internal.dialect.mysql;

import static java.util.stream.Collectors.toList;

import dev.lockstep.internal.diagnosis.ServerAccount;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The latest deadlock in {@code SHOW ENGINE INNODB STATUS}. MySQL lists under each transaction the
 * locks that it holds; MariaDB lists those that are in its way, whoever holds them.
 */
final class InnoDbDeadlock {
  private static final int MAX_TRANSACTIONS = 16;

  private static final String TIME = "(\\d{4})-(\\d\\d)-(\\d\\d)[ T]+(\\d\\d?):(\\d\\d):(\\d\\d)";
  private static final Pattern NOW = Pattern.compile(TIME + ".* INNODB MONITOR OUTPUT");
  private static final Pattern START = Pattern.compile("\nLATEST DETECTED DEADLOCK\n-+\n" + TIME);
  private static final Pattern END =
      Pattern.compile("\n\\*\\*\\* WE ROLL BACK TRANSACTION \\((\\d{1,9})\\)\n-+\nTRANSACTIONS\n");
  private static final Pattern HEADING =
      Pattern.compile("\\*\\*\\* (?:\\(\\d+\\) )?(TRANSACTION|HOLDS|WAITING|CONFLICTING).*:");

  /** The victim comes first. */
  final List<InnoDbTransaction> transactions;

  final InnoDbTransaction victim;

  /** The locks that they were waiting for. */
  final List<InnoDbLock> wanted;

  /** How long before the status the deadlock was found, by the server's clock of whole seconds. */
  final long age;

  private InnoDbDeadlock(List<InnoDbTransaction> transactions, long age) {
    this.transactions = transactions;
    this.age = age;
    victim = transactions.get(0);
    wanted =
        transactions.stream().map(each -> each.wants).filter(Objects::nonNull).collect(toList());
  }

  /** Returns null unless the status holds the whole of a deadlock. */
  static @Nullable InnoDbDeadlock parse(String status) {
    Matcher now = NOW.matcher(status);
    Matcher start = START.matcher(status);
    Matcher end = END.matcher(status);
    if (!now.find() || !start.find() || !end.find(start.end())) {
      return null;
    }
    List<InnoDbTransaction> transactions = read(status.substring(start.end(), end.start()));
    int victim = Integer.parseInt(end.group(1)) - 1;
    int size = transactions.size();
    if (size < 2 || size > MAX_TRANSACTIONS || victim < 0 || victim >= size) {
      return null;
    }
    Collections.rotate(transactions, -victim);
    return new InnoDbDeadlock(transactions, Duration.between(time(start), time(now)).toSeconds());
  }

  private static List<InnoDbTransaction> read(String section) {
    List<InnoDbTransaction> transactions = new ArrayList<>();
    List<InnoDbLock> held = new ArrayList<>();
    InnoDbTransaction current = new InnoDbTransaction();
    InnoDbLock lock = null;
    String part = "";
    for (String line : section.split("\n", -1)) {
      Matcher heading = HEADING.matcher(line);
      if (heading.matches()) {
        part = heading.group(1);
        lock = null;
        if (part.equals("TRANSACTION")) {
          current = new InnoDbTransaction();
          transactions.add(current);
        }
      } else if (part.equals("TRANSACTION")) {
        current.read(line);
      } else {
        InnoDbLock next = InnoDbLock.parse(line);
        if (next != null && part.equals("WAITING")) {
          current.wants = next;
        } else if (next != null) {
          held.add(next);
        } else if (lock != null) {
          lock.read(line);
        }
        lock = next == null ? lock : next;
      }
    }
    for (InnoDbTransaction holder : transactions) {
      held.stream().filter(each -> each.transaction.equals(holder.id)).forEach(holder.holds::add);
    }
    return transactions;
  }

  private static LocalDateTime time(Matcher found) {
    int[] parts = IntStream.rangeClosed(1, 6).map(i -> Integer.parseInt(found.group(i))).toArray();
    return LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
  }

  ServerAccount account(boolean showValues) {
    List<String> lines = new ArrayList<>();
    transactions.forEach(each -> each.describe(lines, each.equals(victim), showValues));
    return new ServerAccount(
        lines,
        wanted.stream().noneMatch(lock -> lock.kind() == InnoDbLock.Kind.TABLE),
        wanted.stream().map(InnoDbLock::tableName).distinct().collect(toList()),
        transactions.stream().skip(1).map(each -> each.session).collect(toList()),
        transactions.stream().mapToLong(each -> each.seconds).max().orElse(0));
  }
}
