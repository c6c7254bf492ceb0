package io.icefold.writer.sim;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** One process's connection to the catalog and the storage, where tests step in. */
final class Link {
  enum Call {
    READ,
    WRITE,
    DELETE,
    LIST,
    LOAD,
    COMMIT,
    REPLY
  }

  /** What becomes of a commit. */
  enum Reply {
    HONEST,
    /** It never arrives. */
    DROPPED,
    /** It is applied, and the reply never arrives. */
    LOST,
    /** It is applied, and its resend gets a conflict. */
    FALSE_CONFLICT,
    /** It times out, and arrives later. */
    HELD
  }

  /** A failure that a test caused. */
  static final class Fault extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    Fault() {
      super(new IOException("injected"));
    }
  }

  /** Runs before each call, with the file's location if there is one. May throw. */
  BiConsumer<Call, String> onCall = (call, location) -> {};

  Supplier<Reply> replies = () -> Reply.HONEST;

  private boolean cut;

  void call(Call call, String location) {
    if (!cut) {
      onCall.accept(call, location);
    }
    if (cut) {
      throw new Fault();
    }
  }

  /** The process is killed: nothing that it still does reaches anybody. */
  void cut() {
    cut = true;
  }

  boolean isCut() {
    return cut;
  }

  /** Freezes the process at the next such call, while the work runs. */
  void once(Call wanted, String suffix, Runnable work) {
    BiConsumer<Call, String> usual = onCall;
    onCall =
        (call, location) -> {
          if (call == wanted && location.endsWith(suffix)) {
            onCall = usual;
            work.run();
          }
        };
  }

  /** Gives the next commits these fates. */
  void reply(Reply... fates) {
    Iterator<Reply> next = List.of(fates).iterator();
    replies = () -> next.hasNext() ? next.next() : Reply.HONEST;
  }
}
