package io.icefold.ingest;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Pools and waits. An interrupted wait ends early, and leaves the flag set. */
final class Threads {
  private Threads() {}

  /** Up to this many daemon threads, which end when idle. */
  static ExecutorService pool(String name, int most) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            most,
            most,
            30,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> {
              Thread thread = new Thread(task, name);
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  static void await(CountDownLatch latch, Duration most) {
    uninterrupted(() -> latch.await(most.toMillis(), TimeUnit.MILLISECONDS));
  }

  static void join(Thread thread, Duration most) {
    uninterrupted(() -> thread.join(most.toMillis()));
  }

  static void stop(ExecutorService pool, Duration most) {
    pool.shutdownNow();
    uninterrupted(() -> pool.awaitTermination(most.toMillis(), TimeUnit.MILLISECONDS));
  }

  private interface Wait {
    void run() throws InterruptedException;
  }

  private static void uninterrupted(Wait wait) {
    try {
      wait.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
