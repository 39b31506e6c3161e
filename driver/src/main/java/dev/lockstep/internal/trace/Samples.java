package dev.lockstep.internal.trace;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The latest few traces of one code path, and the flow of keys that they show. */
public final class Samples {
  private static final int MAX_TRACES = 8;
  private static final int MAX_BYTES = 64 << 10;

  /** Of a path whose keys nobody has asked for, only one trace is kept, and no larger than this. */
  private static final int MAX_SPARE_BYTES = 4 << 10;

  /** After the first few traces, the flow is worked out again once in so many. */
  private static final int STUDY_EVERY = 64;

  private final Deque<Trace> traces = new ArrayDeque<>(1);
  private volatile @Nullable Trace spare;
  private volatile @Nullable KeyFlow flow;
  private long added;

  void add(Trace trace) {
    if (trace.studied && trace.bytes() <= MAX_BYTES) {
      keep(trace);
    } else if (trace.bytes() <= MAX_SPARE_BYTES) {
      spare = trace;
    }
  }

  public KeyFlow flow() {
    KeyFlow known = flow;
    if (known == null) {
      known = new KeyFlow(list());
      flow = known;
    }
    return known;
  }

  /** The flow that they show together with a transaction that has not ended. */
  public KeyFlow flowWith(Trace open) {
    List<Trace> all = list();
    all.add(open);
    KeyFlow known = new KeyFlow(all);
    flow = known;
    return known;
  }

  private synchronized void keep(Trace trace) {
    traces.addLast(trace);
    while (traces.size() > MAX_TRACES || traces.stream().mapToInt(Trace::bytes).sum() > MAX_BYTES) {
      traces.removeFirst();
    }
    if (++added <= MAX_TRACES || added % STUDY_EVERY == 0) {
      flow = null;
    }
  }

  private synchronized List<Trace> list() {
    List<Trace> all = new ArrayList<>(traces);
    Trace other = spare;
    if (other != null && all.size() < MAX_TRACES) {
      all.add(other);
    }
    return all;
  }
}
