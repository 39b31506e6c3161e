package dev.lockstep.it.bench;

/** One contender's turn at a workload. */
record Sample(
    double commitsPerSecond, int committed, int failed, double p99Millis, double slowestMillis) {}
