package io.icefold.app.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * While open, SIGTERM and Ctrl-C ask the work to stop instead of ending the JVM; a second signal
 * ends it. Unlike a shutdown hook, this leaves the exit status to the command, and logs and
 * libraries keep working during the last commit.
 */
public final class StopSignals implements AutoCloseable {
  private final Map<Object, Object> previous = new ConcurrentHashMap<>();
  private final Method handle;

  // By reflection, because javac warns of sun.misc.Signal in a way that cannot be suppressed.
  public StopSignals(Runnable stop) {
    Runnable once =
        () -> {
          close();
          stop.run();
        };
    try {
      Class<?> signalType = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      handle = signalType.getMethod("handle", signalType, handlerType);
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(once);
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              handlerType, MethodHandles.dropArguments(run, 0, signalType));
      for (String name : List.of("TERM", "INT")) {
        Object signal = signalType.getConstructor(String.class).newInstance(name);
        previous.put(signal, handle.invoke(null, signal, handler));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This JVM cannot handle signals; is -Xrs set?", e);
    }
  }

  @Override
  public void close() {
    try {
      for (Map.Entry<Object, Object> signal : previous.entrySet()) {
        handle.invoke(null, signal.getKey(), signal.getValue());
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
