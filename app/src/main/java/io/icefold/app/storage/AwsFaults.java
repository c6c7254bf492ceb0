package io.icefold.app.storage;

import io.icefold.common.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;

/** Words the AWS SDK's failures, and tells a refusal from a fault that will pass. */
public final class AwsFaults {
  private static final Set<String> BAD_CREDENTIALS =
      Set.of(
          "ExpiredToken",
          "ExpiredTokenException",
          "InvalidAccessKeyId",
          "InvalidSignatureException",
          "InvalidToken",
          "InvalidTokenId",
          "SignatureDoesNotMatch",
          "TokenRefreshRequired",
          "UnrecognizedClientException");
  private static final Set<String> WRONG_REGION =
      Set.of("AuthorizationHeaderMalformed", "PermanentRedirect");

  private AwsFaults() {}

  /**
   * The exception to throw: {@link ForbiddenException} for a refusal, {@link NotFoundException} for
   * a missing file. Neither has the service's own text, which can quote a key or a signed request.
   *
   * @param action what was tried, such as "write s3://bucket/key"
   */
  public static RuntimeException explain(String action, Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof software.amazon.awssdk.services.s3.model.NoSuchKeyException) {
        return new NotFoundException("Cannot %s: there is no such file", action);
      }
      String refusal = refusal(cause);
      if (refusal != null) {
        return new ForbiddenException("Cannot %s: %s", action, refusal);
      }
    }
    String message = "Cannot " + action + ": " + Failures.describe(failure);
    UncheckedIOException passing = new UncheckedIOException(message, new IOException(message));
    passing.addSuppressed(failure);
    return passing;
  }

  private static @Nullable String refusal(Throwable failure) {
    if (failure instanceof AwsServiceException reply && reply.awsErrorDetails() != null) {
      return refusal(
          reply.statusCode(),
          Objects.toString(reply.awsErrorDetails().errorCode(), "HTTP " + reply.statusCode()));
    }
    String message =
        failure instanceof SdkClientException ? String.valueOf(failure.getMessage()) : "";
    if (message.startsWith("Unable to load region")) {
      return "no AWS region is set. Set AWS_REGION, or client.region in the 'catalog' section";
    }
    if (message.startsWith("Unable to load credentials")) {
      return "no AWS credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give this process a profile or a role";
    }
    return null;
  }

  private static @Nullable String refusal(int status, String code) {
    if (code.equals("NoSuchBucket")) {
      return "the bucket does not exist (NoSuchBucket). Create it, or correct the warehouse";
    }
    if (BAD_CREDENTIALS.contains(code)) {
      return "the credentials were refused ("
          + code
          + "). Correct or renew the access key and its secret";
    }
    if (status == 301 || WRONG_REGION.contains(code)) {
      return "the bucket is in another region (" + code + "). Correct client.region or AWS_REGION";
    }
    if (code.equals("RequestTimeTooSkewed")) {
      return "this machine's clock is wrong (RequestTimeTooSkewed). Set it";
    }
    if (status == 401 || status == 403 || code.equals("AccessDeniedException")) {
      return "access was denied ("
          + code
          + "). Check the credentials, and that their policy allows this";
    }
    return null;
  }
}
