package dev.lockstep.it.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Transactions;
import java.util.HashSet;
import java.util.Set;

/**
 * Holds traffic that needs a gate to its target: it loses at most 12 transactions, or a tenth of
 * the vendor's share. What Lockstep loses while it measures is a matter of luck, so a run that has
 * lost more than 12 goes on until the share can be judged.
 */
final class Storms {
  private static final int FEW = 12;
  private static final int ENOUGH_FOR_A_SHARE = 40;
  private static final int LONGEST = 1_000;

  private Storms() {}

  /** Shows that the vendor's driver fails, and how often. Its numbers are negative. */
  static Load onTheVendorsDriver(Transactions app) throws Exception {
    Load vendor = Load.untilOneIsLost(app, Load.THREADS, ENOUGH_FOR_A_SHARE);
    assertThat(vendor.lost).as("lost on the vendor's driver").isNotEmpty();
    return vendor;
  }

  /** Runs so many transactions at least, numbered from zero, and returns those that committed. */
  static Set<Integer> losesFew(Transactions app, int atLeast, Load vendor) throws Exception {
    double share = (double) vendor.lost.size() / (vendor.lost.size() + vendor.committed.size());
    Set<Integer> committed = new HashSet<>();
    int lost = 0;
    int run = 0;
    int allowed;
    do {
      Load load = Load.run(app, Load.THREADS, run, run + atLeast);
      committed.addAll(load.committed);
      lost += load.lost.size();
      run += atLeast;
      allowed = Math.max(FEW, (int) (run * share / 10));
    } while (lost > allowed && run < LONGEST);
    assertThat(lost).as("lost of " + run).isLessThanOrEqualTo(allowed);
    return committed;
  }
}
