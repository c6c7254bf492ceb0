package io.icefold.e2e.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A server program on a free loopback port. It and its folder go when the JVM ends. */
final class LocalServer {
  static final String HOST = "127.0.0.1";

  final Path folder;
  final int port;

  private final List<Process> processes = new CopyOnWriteArrayList<>();

  LocalServer(String name) throws IOException {
    folder = Files.createTempDirectory("icefold-" + name);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
  }

  String address() {
    return HOST + ":" + port;
  }

  /** For a program that refuses to run as root: gives the folder away, and returns the prefix. */
  List<String> dropRoot() throws IOException {
    if (!Programs.isRoot()) {
      return List.of();
    }
    Files.setOwner(
        folder,
        folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    return List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups");
  }

  /** Runs a step of the setup to its end. */
  void prepare(List<String> command) throws IOException {
    assertThat(launch(command, Map.of()).onExit().join().exitValue()).as(this::log).isZero();
  }

  /** Returns once {@code answers} gives true; until then it may also throw. */
  void start(List<String> command, Map<String, String> environment, Callable<Boolean> answers)
      throws IOException {
    Process server = launch(command, environment);
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> !server.isAlive() || answers.call());
    assertThat(server.isAlive()).as(this::log).isTrue();
  }

  private Process launch(List<String> command, Map<String, String> environment) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(environment);
    builder.redirectErrorStream(true).redirectOutput(folder.resolve("log").toFile());
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  private String log() {
    return org.assertj.core.util.Files.contentOf(
        folder.resolve("log").toFile(), StandardCharsets.UTF_8);
  }

  private void stop() {
    for (Process process : processes) {
      // PostgreSQL would wait for its sessions, each of which is a child.
      List<ProcessHandle> children = process.descendants().toList();
      process.destroy();
      children.forEach(ProcessHandle::destroy);
      process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
      process.destroyForcibly();
    }
    org.assertj.core.util.Files.delete(folder.toFile());
  }
}
