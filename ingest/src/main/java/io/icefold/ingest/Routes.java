package io.icefold.ingest;

import java.util.List;
import java.util.Set;

/** The topic-to-table mapping. */
public interface Routes {
  /**
   * Maps the topics that exist now. A topic that is named outright has a route before it exists.
   *
   * @throws io.icefold.common.IcefoldException when two topics give one table
   */
  List<Route> resolve(Set<String> topics);
}
