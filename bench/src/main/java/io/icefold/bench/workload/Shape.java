package io.icefold.bench.workload;

import static io.icefold.bench.workload.Column.changing;
import static io.icefold.bench.workload.Column.fixed;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;

/** The columns after the key. The last is always text that no update changes. */
public enum Shape {
  /** An order: 12 columns with the key. */
  NARROW,
  /** An account: 40 columns, mostly short strings with many nulls. */
  WIDE,
  /** 1,000 columns. */
  THOUSAND,
  /** An order with 2 KB of text. */
  DOCUMENT,
  /** An order with 1 MB of text. */
  MEGABYTE,
  /** A request in an access log. */
  REQUEST,
  /** A sensor's reading, with nested structs. */
  SENSOR;

  public static final int CUSTOMERS = 200_000;

  /** 1 January 2026. */
  static final int FIRST_DAY = 20_454;

  static final long FIRST_MICROS = FIRST_DAY * 86_400_000_000L;

  private static final int[] DISTINCT = {
    6, 30, 1_000_000_000, 250, 8_000, 40_000, 15, 1_000_000_000
  };

  /** Whether updates and deletes carry the old row, as under REPLICA IDENTITY FULL. */
  boolean hasBefore() {
    return this == NARROW;
  }

  List<Column> columns(int days) {
    Column date = fixed("order_date", "date", bits -> FIRST_DAY + (int) (bits % days));
    Column time = changing("updated_at", "timestamp", bits -> FIRST_MICROS + bits % 3_600_000_000L);
    return switch (this) {
      case NARROW -> order(date, time);
      case WIDE -> profile(6, 32, time);
      case THOUSAND -> profile(798, 200, time);
      case DOCUMENT -> withBody(order(date, time), 2_000);
      case MEGABYTE -> withBody(order(date, time), 1_000_000);
      case REQUEST ->
          List.of(
              date,
              time,
              fixed("address", "string", bits -> address(bits % 100_000)),
              changing("status", "int", bits -> bits % 20 == 0 ? 404 : 200),
              changing("sent_bytes", "long", bits -> bits % 100_000),
              fixed("path", "string", bits -> "/" + Bits.word(bits % 5_000, 8)));
      case SENSOR ->
          List.of(
              time,
              Column.nested(
                  "reading",
                  changing("celsius", "double", bits -> (double) (bits % 4_000) / 100),
                  changing("humidity", "int", bits -> (int) (bits % 100)),
                  Column.nested(
                      "place",
                      changing("latitude", "double", bits -> (double) (bits % 9_000) / 100),
                      changing("longitude", "double", bits -> (double) (bits % 18_000) / 100))),
              fixed("device", "string", bits -> Bits.word(bits % 1_000, 5)));
    };
  }

  /** One of the addresses that requests come from. */
  public static String address(long number) {
    long bits = Bits.mix(number);
    return "10." + (bits & 255) + "." + (bits >>> 8 & 255) + "." + (bits >>> 16 & 255);
  }

  private static List<Column> order(Column date, Column time) {
    return List.of(
        fixed("customer_id", "long", bits -> bits % CUSTOMERS),
        changing("status", "string", bits -> Bits.word(bits % 8, 4)),
        changing("amount", "decimal(12,2)", bits -> BigDecimal.valueOf(bits % 1_000_000, 2)),
        changing("quantity", "int", bits -> 1 + (int) (bits % 20)),
        changing("price", "double", bits -> (double) (bits % 50_000) / 100),
        fixed("is_gift", "boolean", bits -> bits % 10 == 0),
        date,
        time,
        fixed("sku", "string", bits -> Bits.word(bits % 50_000, 6)),
        changing("note", "string", bits -> Bits.prose(bits, 55)).nullIn(30),
        fixed("email", "string", bits -> Bits.word(bits % CUSTOMERS, 6) + "@example.com"));
  }

  private static List<Column> withBody(List<Column> order, int length) {
    Column body = fixed("body", "string", bits -> Bits.prose(bits, length));
    return Stream.concat(order.stream(), Stream.of(body)).toList();
  }

  private static List<Column> profile(int numbers, int texts, Column time) {
    List<Column> columns = new ArrayList<>(List.of(time));
    for (int i = 0; i < numbers; i++) {
      columns.add(
          switch (i % 6) {
            case 0 -> changing("count_" + i, "int", bits -> (int) (bits % 2_000));
            case 1 ->
                changing("score_" + i, "double", bits -> (double) (bits % 1_000) / 10).nullIn(25);
            case 2 -> changing("cents_" + i, "long", bits -> bits % 5_000_000);
            case 3 -> fixed("owner_" + i, "long", bits -> bits % 20_000);
            default -> fixed("flag_" + i, "boolean", bits -> bits % 2 == 0);
          });
    }
    for (int i = 0; i < texts; i++) {
      long first = (long) i << 32;
      int distinct = DISTINCT[i % DISTINCT.length];
      int syllables = 4 + i % 3;
      columns.add(
          new Column(
                  "text_" + i,
                  Types.StringType.get(),
                  i < texts / 8,
                  bits -> Bits.word(first + bits % distinct, syllables))
              .nullIn((texts - 1 - i) % 5 * 19));
    }
    return columns;
  }
}
