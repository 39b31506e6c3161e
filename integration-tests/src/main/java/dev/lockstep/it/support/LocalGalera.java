package dev.lockstep.it.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A Galera cluster of two MariaDB nodes on loopback, from installed binaries. Both are freshly
 * installed, with the files of a cluster that has lost power. So they find each other again with no
 * state to send, and need no tool or listener for that.
 */
final class LocalGalera {
  /** The timeouts are long, so that a starved node is not taken for a dead one. */
  private static final String PROVIDER_OPTIONS =
      "gmcast.listen_addr=tcp://%s;ist.recv_addr=%s;gcache.size=8M;gmcast.peer_timeout=PT60S"
          + ";evs.suspect_timeout=PT60S;evs.inactive_timeout=PT120S;evs.install_timeout=PT60S";

  private static final String STATE = "version: 2.1\nuuid: %s\nseqno: 0\nsafe_to_bootstrap: 0\n";

  private static final String LAST_VIEW =
      """
      my_uuid: %1$s
      #vwbeg
      view_id: 3 %2$s 2
      bootstrap: 0
      member: %2$s 0
      member: %3$s 0
      #vwend
      """;

  private LocalGalera() {}

  static Optional<Server> startIfInstalled() throws IOException {
    Optional<LocalMariaDb> first = LocalMariaDb.ifInstalled();
    Optional<Path> provider = first.flatMap(LocalMariaDb::galeraProvider);
    if (provider.isEmpty()) {
      return Optional.empty();
    }
    List<LocalMariaDb> nodes =
        List.of(first.orElseThrow(), LocalMariaDb.ifInstalled().orElseThrow());
    List<String> addresses = List.of(freeAddress(), freeAddress());
    List<UUID> ids = List.of(UUID.randomUUID(), UUID.randomUUID());
    UUID history = UUID.randomUUID();
    for (int i = 0; i < nodes.size(); i++) {
      LocalMariaDb node = nodes.get(i);
      Files.writeString(node.directory.resolve("grastate.dat"), STATE.formatted(history));
      Files.writeString(
          node.directory.resolve("gvwstate.dat"),
          LAST_VIEW.formatted(ids.get(i), ids.get(0), ids.get(1)));
      node.addOptions(
          List.of(
              "--wsrep-on",
              "--wsrep-provider=" + provider.get(),
              "--wsrep-data-home-dir=" + node.directory,
              "--wsrep-cluster-address=gcomm://" + String.join(",", addresses),
              "--wsrep-node-address=" + addresses.get(i),
              "--wsrep-sst-method=skip",
              "--wsrep-provider-options="
                  + PROVIDER_OPTIONS.formatted(addresses.get(i), freeAddress()),
              "--binlog-format=row",
              "--innodb-autoinc-lock-mode=2"));
    }
    nodes.get(1).addOptions(List.of("--wsrep-sync-wait=15"));
    startTogether(nodes);
    return Optional.of(Server.cluster(nodes.get(0).address(), nodes.get(1).address()));
  }

  /** Neither answers until it has met the other. */
  private static void startTogether(List<LocalMariaDb> nodes) throws IOException {
    try {
      Background.inParallel(nodes.size(), Duration.ofMinutes(2), i -> nodes.get(i).start());
    } catch (Exception | AssertionError e) {
      throw new IOException("The cluster did not form", e);
    }
  }

  private static String freeAddress() throws IOException {
    return Address.LOOPBACK + ":" + LocalServer.freePort();
  }
}
