package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.deletes.PositionDeleteWriter;
import io.icefold.deletes.Scratch;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Where the rows of a rewrite's inputs went, so that later deletes can follow them. */
final class RowMap implements AutoCloseable {
  private final List<Rewriter.Input> inputs;
  private final Scratch memory;
  private final IntBuffer outputRows;
  private int written;

  RowMap(List<Rewriter.Input> inputs) {
    this.inputs = inputs;
    this.memory =
        Scratch.allocate(
            Integer.BYTES
                * inputs.stream().mapToLong(input -> input.file().data().recordCount()).sum());
    this.outputRows = memory.buffer().asIntBuffer();
  }

  Merge.Origins restart() {
    written = 0;
    return origin -> outputRows.put((int) origin, written++);
  }

  /**
   * The rows of the outputs that have died in the inputs since they were read.
   *
   * @param deadNow by the location of the input
   */
  List<PositionDeleteWriter.Target> carryOver(
      Map<String, RoaringBitmap> deadNow, List<DataFile> outputs) {
    RoaringBitmap moved = new RoaringBitmap();
    int base = 0;
    for (Rewriter.Input input : inputs) {
      IntIterator late =
          RoaringBitmap.andNot(requireNonNull(deadNow.get(input.file().location())), input.dead())
              .getIntIterator();
      while (late.hasNext()) {
        moved.add(outputRows.get(base + late.next()));
      }
      base += (int) input.file().data().recordCount();
    }
    List<PositionDeleteWriter.Target> targets = new ArrayList<>();
    long first = 0;
    for (DataFile output : outputs) {
      RoaringBitmap positions =
          RoaringBitmap.addOffset(moved.selectRange(first, first + output.recordCount()), -first);
      if (!positions.isEmpty()) {
        targets.add(new PositionDeleteWriter.Target(output, positions));
      }
      first += output.recordCount();
    }
    return targets;
  }

  @Override
  public void close() {
    memory.close();
  }
}
