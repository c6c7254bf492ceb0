package io.icefold.e2e.lake;

import io.icefold.e2e.services.FaultProxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Iceberg's reference REST server over SQLite, behind a proxy. */
final class RestServer implements AutoCloseable {
  static final String TABLE = "/v1/namespaces/shop/tables/[^/]+";

  /** The server's own view, which no fault reaches. */
  final JdbcCatalog catalog = new JdbcCatalog();

  final FaultProxy proxy;
  private final Server jetty =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

  RestServer(Path folder, Map<String, String> storage) throws Exception {
    Map<String, String> properties = new HashMap<>(storage);
    properties.put("uri", "jdbc:sqlite:" + folder.resolve("rest.db"));
    properties.put("clients", "1");
    properties.put("jdbc.synchronous", "OFF");
    properties.put("jdbc.schema-version", "V1");
    catalog.initialize("server", properties);
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    jetty.setHandler(context);
    jetty.start();
    proxy = new FaultProxy("http://" + jetty.getURI().getAuthority());
  }

  /** Catalog properties for icefold: these, with the address in place of the warehouse. */
  Map<String, String> client(Map<String, String> settings) {
    Map<String, String> properties = new HashMap<>(settings);
    properties.remove("warehouse");
    properties.put("uri", proxy.url());
    return properties;
  }

  static FaultProxy.Reply error(int status, String type) {
    return FaultProxy.Reply.of(
        status,
        "{\"error\":{\"message\":\"%s\",\"type\":\"%s\",\"code\":%s}}"
            .formatted(type, type, status));
  }

  @Override
  public void close() throws Exception {
    proxy.close();
    jetty.stop();
    catalog.close();
  }
}
