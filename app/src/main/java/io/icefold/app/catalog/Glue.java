package io.icefold.app.catalog;

import io.icefold.app.storage.AwsFaults;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.aws.glue.GlueCatalog;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import software.amazon.awssdk.core.exception.SdkException;

/** Iceberg's Glue catalog, whose refusals say what to do. */
final class Glue extends GlueCatalog {
  /** Typed as a {@link Catalog}, so that a caller loads no AWS class until it calls this. */
  static Catalog create() {
    return new Glue();
  }

  @Override
  public Table loadTable(TableIdentifier name) {
    try {
      return super.loadTable(name);
    } catch (SdkException e) {
      throw AwsFaults.explain("look up " + name + " in Glue", e);
    }
  }

  @Override
  public void createNamespace(Namespace namespace, Map<String, String> properties) {
    try {
      super.createNamespace(namespace, properties);
    } catch (SdkException e) {
      throw AwsFaults.explain("create the Glue database " + namespace, e);
    }
  }
}
