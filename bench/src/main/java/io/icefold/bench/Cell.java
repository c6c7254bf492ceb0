package io.icefold.bench;

import io.icefold.bench.rig.Rig;
import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A line of {@code bench/cells.txt}. */
record Cell(String name, String title, String options) {
  static List<Cell> all() throws IOException {
    return Files.readAllLines(Rig.ROOT.resolve("bench/cells.txt")).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(line -> line.split(" *\\| *"))
        .map(parts -> new Cell(parts[0], parts[1], parts[2]))
        .toList();
  }

  /** Every cell when no name is given. */
  static List<Cell> named(List<String> names) throws IOException {
    Map<String, Cell> cells = new LinkedHashMap<>();
    all().forEach(cell -> cells.put(cell.name, cell));
    if (!cells.keySet().containsAll(names)) {
      throw new IcefoldException(
          "Not all of " + names + " are cells. Choose from " + cells.keySet() + ".");
    }
    return names.isEmpty() ? List.copyOf(cells.values()) : names.stream().map(cells::get).toList();
  }
}
