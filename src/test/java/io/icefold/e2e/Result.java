package io.icefold.e2e;

import static org.assertj.core.api.Assertions.assertThat;

/** How a command ended. */
public record Result(int status, String out, String err) {
  /** Fails the test, with the command's output, unless it ended with this status. */
  public Result expect(int expected) {
    assertThat(status).as("exit status; output:%n%s%n%s", out, err).isEqualTo(expected);
    return this;
  }
}
