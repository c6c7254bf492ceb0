package io.icefold.app.demo;

import io.icefold.app.demo.ShopTable.Column;
import io.icefold.app.demo.ShopTable.Kind;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A made-up shop whose orders come, move on and go, while stock and customers change. */
final class Shop {
  private static final int ORDERS = 40_000;
  private static final int CUSTOMERS = 8_000;
  private static final int PRODUCTS = 1_000;
  private static final List<String> STATES =
      List.of("paid", "packed", "shipped", "delivered", "returned");
  private static final List<String> CITIES =
      List.of("Accra", "Bogotá", "Kraków", "Lyon", "Osaka", "Perth", "Pune", "Tromsø");
  private static final List<String> GOODS =
      List.of("kettle", "lamp", "blanket", "teapot", "backpack", "skillet");

  private final SplittableRandom random = new SplittableRandom(1);
  private final ShopTable orders;
  private final ShopTable customers;
  private final ShopTable products;
  private long lastOrder;

  Shop(Consumer<ProducerRecord<byte[], byte[]>> kafka) {
    orders =
        new ShopTable(
            "orders",
            kafka,
            new Column("id", Kind.LONG),
            new Column("customer_id", Kind.INT),
            new Column("status", Kind.TEXT),
            new Column("total", Kind.MONEY),
            new Column("updated_at", Kind.MOMENT));
    customers =
        new ShopTable(
            "customers",
            kafka,
            new Column("id", Kind.INT),
            new Column("email", Kind.TEXT),
            new Column("city", Kind.TEXT),
            new Column("newsletter", Kind.FLAG),
            new Column("joined", Kind.DAY));
    products =
        new ShopTable(
            "products",
            kafka,
            new Column("sku", Kind.TEXT),
            new Column("name", Kind.TEXT),
            new Column("price", Kind.MONEY),
            new Column("stock", Kind.INT));
  }

  List<ShopTable> tables() {
    return List.of(customers, orders, products);
  }

  /** Sends the rows that the shop has when it opens. */
  void snapshot() {
    for (int id = 1; id <= CUSTOMERS; id++) {
      customers.load(
          id,
          "customer" + id + "@example.com",
          any(CITIES),
          random.nextBoolean(),
          now().toLocalDate().minusDays(random.nextInt(2_000)));
    }
    for (int id = 1; id <= PRODUCTS; id++) {
      products.load("SKU-" + id, any(GOODS), money(), random.nextInt(500));
    }
    for (int i = 0; i < ORDERS; i++) {
      orders.load(newOrder());
    }
  }

  /** Makes one change. */
  void trade() {
    int dice = random.nextInt(100);
    if (dice < 20) {
      // Old orders go about as fast as new ones come, so a long demo needs no more memory.
      if (random.nextInt(4 * ORDERS) >= orders.rows().size()) {
        orders.insert(newOrder());
      } else {
        orders.delete(anyRow(orders));
      }
    } else if (dice < 80) {
      orders.update(anyRow(orders), Map.of("status", any(STATES), "updated_at", now()));
    } else if (dice < 95) {
      products.update(anyRow(products), Map.of("stock", random.nextInt(500)));
    } else {
      customers.update(anyRow(customers), Map.of("city", any(CITIES)));
    }
  }

  private Object[] newOrder() {
    return new Object[] {++lastOrder, 1 + random.nextInt(CUSTOMERS), "placed", money(), now()};
  }

  private int anyRow(ShopTable table) {
    return random.nextInt(table.rows().size());
  }

  private String any(List<String> words) {
    return words.get(random.nextInt(words.size()));
  }

  private BigDecimal money() {
    return BigDecimal.valueOf(random.nextLong(199, 50_000), 2);
  }

  private static OffsetDateTime now() {
    return OffsetDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MICROS);
  }
}
