package io.icefold.bench;

import io.icefold.app.demo.EmbeddedBroker;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "broker", description = "Runs a Kafka broker on loopback until interrupted.")
final class Broker implements Callable<Integer> {
  @Parameters(paramLabel = "FOLDER", description = "Holds the topics, also between runs.")
  Path folder = Path.of("");

  @Option(names = "--port", description = "The port for clients.")
  int port = 29092;

  @Override
  public Integer call() throws InterruptedException {
    EmbeddedBroker broker = EmbeddedBroker.start(folder, port);
    Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
    System.out.println("Listening on " + broker.bootstrapServers());
    Thread.currentThread().join();
    return 0;
  }
}
