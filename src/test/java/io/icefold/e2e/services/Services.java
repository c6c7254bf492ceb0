package io.icefold.e2e.services;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/**
 * Real servers, one of each for all tests of a JVM: containers where Docker answers, else programs
 * on the PATH, else see {@link Programs#require}.
 */
public final class Services {
  static final String PASSWORD = "Test-password-1";

  private static final String MINIO_USER = "icefold";
  private static final Map<String, String> MINIO_SETTINGS =
      Map.of(
          "MINIO_ROOT_USER",
          MINIO_USER,
          "MINIO_ROOT_PASSWORD",
          PASSWORD,
          "MINIO_UPDATE",
          "off",
          "MINIO_BROWSER",
          "off");
  private static final List<String> POSTGRES_OPTIONS =
      List.of(
          "--wal_level=logical",
          "--max_replication_slots=40",
          "--max_wal_senders=40",
          "--fsync=off");

  private static Database postgres;
  private static Database mysql;
  private static S3 minio;

  /** An S3 service, which starts without buckets and is addressed in path style. */
  public record S3(String endpoint, String region, String accessKey, String secretKey) {}

  private Services() {}

  /** A new, empty database, on a server that allows logical replication. */
  public static synchronized Database postgres() throws Exception {
    if (postgres == null) {
      postgres = dockerAnswers() ? postgresContainer() : postgresProgram();
    }
    return postgres.createSibling();
  }

  /** A new, empty database, on a server that writes a binlog. */
  public static synchronized Database mysql() throws Exception {
    if (mysql == null) {
      mysql = dockerAnswers() ? mysqlContainer() : mysqlProgram();
    }
    return mysql.createSibling();
  }

  public static synchronized S3 minio() throws IOException {
    if (minio == null) {
      String address = dockerAnswers() ? minioContainer() : minioProgram();
      minio = new S3("http://" + address, "us-east-1", MINIO_USER, PASSWORD);
    }
    return minio;
  }

  /** Testcontainers is asked only when there is a sign of Docker, so it never goes searching. */
  private static boolean dockerAnswers() {
    boolean named = !System.getenv().getOrDefault("DOCKER_HOST", "").isBlank();
    return (named || Files.exists(Path.of("/var/run/docker.sock")))
        && DockerClientFactory.instance().isDockerAvailable();
  }

  private static Database postgresContainer() {
    GenericContainer<?> container =
        new GenericContainer<>("postgres:17")
            .withEnv("POSTGRES_PASSWORD", PASSWORD)
            .withCommand(POSTGRES_OPTIONS.toArray(String[]::new))
            .waitingFor(Wait.forLogMessage(".*ready to accept connections.*", 2));
    return postgresAt(start(container, 5432));
  }

  private static Database postgresProgram() throws IOException {
    Path initdb = Programs.require("initdb").toRealPath();
    LocalServer server = new LocalServer("postgres");
    Files.writeString(server.folder.resolve("password"), PASSWORD);
    List<String> user = server.dropRoot();
    server.prepare(
        join(
            user,
            List.of(
                initdb.toString(),
                "--pgdata=data",
                "--username=postgres",
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync")));
    List<String> command =
        List.of(
            initdb.resolveSibling("postgres").toString(),
            "-D",
            "data",
            "--port=" + server.port,
            "--listen_addresses=" + LocalServer.HOST,
            "--unix_socket_directories=");
    Database database = postgresAt(server.address());
    server.start(join(user, join(command, POSTGRES_OPTIONS)), Map.of(), () -> answers(database));
    return database;
  }

  private static Database postgresAt(String address) {
    return new Database("postgresql", address, "postgres", "postgres", PASSWORD);
  }

  private static Database mysqlContainer() {
    GenericContainer<?> container =
        new GenericContainer<>("mysql:8.4")
            .withEnv("MYSQL_ROOT_PASSWORD", PASSWORD)
            .waitingFor(Wait.forLogMessage(".*ready for connections.*port: 3306 .*", 1));
    return mysqlAt(start(container, 3306));
  }

  private static Database mysqlProgram() throws IOException {
    String mysqld = Programs.require("mysqld").toRealPath().toString();
    LocalServer server = new LocalServer("mysql");
    Path setup = server.folder.resolve("setup.sql");
    Files.writeString(setup, "ALTER USER root@localhost IDENTIFIED BY '" + PASSWORD + "';");
    List<String> base =
        List.of(
            mysqld,
            "--no-defaults",
            "--user=" + System.getProperty("user.name"),
            "--datadir=" + server.folder.resolve("data"),
            "--innodb-flush-log-at-trx-commit=0",
            "--sync-binlog=0");
    server.prepare(join(base, List.of("--initialize-insecure")));
    List<String> options =
        List.of(
            "--port=" + server.port,
            "--bind-address=" + LocalServer.HOST,
            "--socket=socket",
            "--mysqlx=off",
            "--character-set-server=utf8mb4",
            "--default-time-zone=+00:00",
            "--init-file=" + setup);
    Database database = mysqlAt(server.address());
    server.start(join(base, options), Map.of(), () -> answers(database));
    return database;
  }

  private static Database mysqlAt(String address) {
    return new Database("mysql", address, "mysql", "root", PASSWORD);
  }

  private static String minioContainer() {
    return start(
        new GenericContainer<>("minio/minio:RELEASE.2025-04-22T22-12-26Z")
            .withEnv(MINIO_SETTINGS)
            .withCommand("server", "/data")
            .waitingFor(Wait.forHttp("/minio/health/cluster")),
        9000);
  }

  private static String minioProgram() throws IOException {
    String program = Programs.require("minio").toString();
    LocalServer server = new LocalServer("minio");
    URI health = URI.create("http://" + server.address() + "/minio/health/cluster");
    server.start(
        List.of(program, "server", "--address", server.address(), "--certs-dir", "certs", "data"),
        MINIO_SETTINGS,
        () -> ((HttpURLConnection) health.toURL().openConnection()).getResponseCode() == 200);
    return server.address();
  }

  /** Returns the address at which the container's port is published. */
  private static String start(GenericContainer<?> container, int port) {
    container.addExposedPort(port);
    container.start();
    return container.getHost() + ":" + container.getMappedPort(port);
  }

  private static boolean answers(Database database) throws java.sql.SQLException {
    try (Connection connection = database.connect()) {
      return connection.isValid(5);
    }
  }

  private static List<String> join(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
