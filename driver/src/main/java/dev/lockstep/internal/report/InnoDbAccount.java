package dev.lockstep.internal.report;

import dev.lockstep.internal.log.Masks;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The latest deadlock in {@code SHOW ENGINE INNODB STATUS}. MySQL lists under each transaction the
 * locks that it holds; MariaDB lists those that are in its way, whoever holds them.
 */
final class InnoDbAccount implements Account {
  private static final int MAX_PARTIES = 16;
  private static final int MAX_LOCKS_SHOWN = 4;

  private static final String TIME = "(\\d{4})-(\\d\\d)-(\\d\\d)[ T]+(\\d\\d?):(\\d\\d):(\\d\\d)";
  private static final Pattern NOW = Pattern.compile(TIME + ".* INNODB MONITOR OUTPUT");
  private static final Pattern START = Pattern.compile("\nLATEST DETECTED DEADLOCK\n-+\n" + TIME);
  private static final Pattern END =
      Pattern.compile("\n\\*\\*\\* WE ROLL BACK TRANSACTION \\((\\d{1,9})\\)\n-+\nTRANSACTIONS\n");
  private static final Pattern HEADING =
      Pattern.compile("\\*\\*\\* (?:\\(\\d+\\) )?(TRANSACTION|HOLDS|WAITING|CONFLICTING).*:");
  private static final Pattern TRANSACTION =
      Pattern.compile("TRANSACTION (\\w+), ACTIVE (?:\\(PREPARED\\) )?(\\d{1,18}) sec");
  private static final Pattern THREAD =
      Pattern.compile("(?:MySQL|MariaDB) thread id (\\d{1,18}), .*?query id (\\d+)");

  /** The victim comes first. */
  final List<InnoDbParty> parties;

  /** How long before the status the deadlock was found, by the server's clock of whole seconds. */
  final long age;

  private InnoDbAccount(List<InnoDbParty> parties, long age) {
    this.parties = parties;
    this.age = age;
  }

  /** Returns null unless the status holds the whole of a deadlock. */
  static @Nullable InnoDbAccount parse(String status) {
    Matcher now = NOW.matcher(status);
    Matcher start = START.matcher(status);
    Matcher end = END.matcher(status);
    if (!now.find() || !start.find() || !end.find(start.end())) {
      return null;
    }
    List<InnoDbParty> parties = readParties(status.substring(start.end(), end.start()));
    int victim = Integer.parseInt(end.group(1)) - 1;
    if (parties.size() < 2
        || parties.size() > MAX_PARTIES
        || victim < 0
        || victim >= parties.size()) {
      return null;
    }
    Collections.rotate(parties, -victim);
    return new InnoDbAccount(parties, Duration.between(time(start), time(now)).toSeconds());
  }

  private static List<InnoDbParty> readParties(String section) {
    List<InnoDbParty> parties = new ArrayList<>();
    List<InnoDbLock> held = new ArrayList<>();
    InnoDbParty party = new InnoDbParty();
    InnoDbLock lock = null;
    String part = "";
    for (String line : section.split("\n", -1)) {
      Matcher heading = HEADING.matcher(line);
      if (heading.matches()) {
        part = heading.group(1);
        lock = null;
        if (part.equals("TRANSACTION")) {
          party = new InnoDbParty();
          parties.add(party);
        }
      } else if (part.equals("TRANSACTION")) {
        readIntroduction(line, party);
      } else {
        InnoDbLock next = InnoDbLock.parse(line);
        if (next != null && part.equals("WAITING")) {
          party.wants = next;
        } else if (next != null) {
          held.add(next);
        } else if (lock != null) {
          lock.read(line);
        }
        lock = next == null ? lock : next;
      }
    }
    for (InnoDbParty holder : parties) {
      held.stream()
          .filter(each -> each.transaction.equals(holder.transaction))
          .forEach(holder.holds::add);
    }
    return parties;
  }

  private static void readIntroduction(String line, InnoDbParty party) {
    Matcher transaction = TRANSACTION.matcher(line);
    Matcher thread = THREAD.matcher(line);
    if (party.session >= 0) {
      party.statement.append(line).append('\n');
    } else if (transaction.lookingAt()) {
      party.transaction = transaction.group(1);
      party.seconds = Long.parseLong(transaction.group(2));
    } else if (thread.lookingAt()) {
      party.session = Long.parseLong(thread.group(1));
      party.query = thread.group(2);
    }
  }

  private static LocalDateTime time(Matcher found) {
    int[] parts = IntStream.rangeClosed(1, 6).map(i -> Integer.parseInt(found.group(i))).toArray();
    return LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
  }

  InnoDbParty victim() {
    return parties.get(0);
  }

  List<InnoDbLock> wanted() {
    List<InnoDbLock> wanted = new ArrayList<>();
    for (InnoDbParty party : parties) {
      if (party.wants != null) {
        wanted.add(party.wants);
      }
    }
    return wanted;
  }

  @Override
  public List<Long> others() {
    return parties.stream().skip(1).map(party -> party.session).collect(Collectors.toList());
  }

  @Override
  public List<String> tables() {
    return wanted().stream().map(InnoDbLock::tableName).distinct().collect(Collectors.toList());
  }

  @Override
  public long seconds() {
    return parties.stream().mapToLong(party -> party.seconds).max().orElse(0);
  }

  @Override
  public boolean onlyRows() {
    return wanted().stream().noneMatch(lock -> lock.kind() == InnoDbLock.Kind.TABLE);
  }

  @Override
  public Cause cause(Evidence evidence) {
    return new InnoDbDiagnosis(this, evidence).cause();
  }

  @Override
  public List<String> describe(boolean showValues) {
    List<String> lines = new ArrayList<>();
    for (InnoDbParty party : parties) {
      lines.add(
          "Thread "
              + party.session
              + (party.equals(victim()) ? " (the victim)" : "")
              + ": "
              + Masks.shorten(showValues ? party.statement.toString() : party.maskedStatement()));
      party.holds.stream()
          .map(lock -> (lock.waiting ? "  is queued for " : "  holds ") + lock.describe(showValues))
          .distinct()
          .limit(MAX_LOCKS_SHOWN)
          .forEach(lines::add);
      if (party.wants != null) {
        lines.add("  wants " + party.wants.describe(showValues));
      }
    }
    return lines;
  }
}
