package io.icefold.commit;

import java.util.Collection;

/**
 * A {@code FileIO} on which closing one of a {@link Job}'s files only starts its upload. The file
 * can be read at once through that {@code FileIO}, but no commit may name it before it has arrived.
 */
public interface BackgroundUploads {
  /**
   * Returns once these files are in the storage. Throws if one failed, until that one is deleted.
   */
  void awaitUploads(Collection<String> locations);
}
