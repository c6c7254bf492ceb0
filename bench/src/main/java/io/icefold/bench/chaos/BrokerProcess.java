package io.icefold.bench.chaos;

import io.icefold.bench.Bench;
import io.icefold.bench.rig.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A broker that can be killed, and started again on its port and topics. */
final class BrokerProcess implements AutoCloseable {
  private final Path folder;
  private final int port;
  private Child child;

  BrokerProcess(Path folder, int port) {
    this.folder = folder;
    this.port = port;
    child = start(folder, port);
  }

  void restart() {
    child = start(folder, port);
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    child.close();
  }

  private static Child start(Path folder, int port) {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx1g",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Bench.class.getName(),
            "broker",
            folder.toString(),
            "--port",
            String.valueOf(port));
    Child child = new Child(command, folder.resolveSibling("kafka.log"));
    while (!listens(port)) {
      child.requireAlive();
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
    return child;
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
