package io.icefold.columns;

import java.util.Arrays;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** The rows of a file to read, by position. The bitmap must not change while a reader uses it. */
public final class RowSelection {
  private static final long MAX_POSITION = 0xffff_ffffL;

  private final RoaringBitmap positions;
  private final boolean listedAreWanted;

  private RowSelection(RoaringBitmap positions, boolean listedAreWanted) {
    this.positions = positions;
    this.listedAreWanted = listedAreWanted;
  }

  public static RowSelection all() {
    return except(new RoaringBitmap());
  }

  public static RowSelection except(RoaringBitmap positions) {
    return new RowSelection(positions, false);
  }

  public static RowSelection only(RoaringBitmap positions) {
    return new RowSelection(positions, true);
  }

  /** The first wanted position at or after {@code from}, or {@link Long#MAX_VALUE}. */
  long next(long from) {
    if (!listedAreWanted) {
      return from <= MAX_POSITION && positions.contains((int) from) ? afterRun(from) : from;
    }
    long next = from <= MAX_POSITION ? positions.nextValue((int) from) : -1;
    return next < 0 ? Long.MAX_VALUE : next;
  }

  private long afterRun(long from) {
    PeekableIntIterator listed = listedFrom(from);
    long position = from;
    while (listed.hasNext() && Integer.toUnsignedLong(listed.next()) == position) {
      position++;
    }
    return position;
  }

  /**
   * Puts the wanted rows among {@code count} from {@code first}, counted from there, in {@code
   * picks}, and returns how many there are.
   */
  int pick(long first, int count, int[] picks) {
    Arrays.fill(picks, 0, count, listedAreWanted ? 0 : 1);
    if (first <= MAX_POSITION) {
      PeekableIntIterator listed = listedFrom(first);
      while (listed.hasNext()) {
        long row = Integer.toUnsignedLong(listed.next()) - first;
        if (row >= count) {
          break;
        }
        picks[(int) row] ^= 1;
      }
    }
    // Flags become row numbers in place, without a branch that random deletes would mispredict.
    int picked = 0;
    for (int row = 0; row < count; row++) {
      int wanted = picks[row];
      picks[picked] = row;
      picked += wanted;
    }
    return picked;
  }

  private PeekableIntIterator listedFrom(long position) {
    PeekableIntIterator listed = positions.getIntIterator();
    listed.advanceIfNeeded((int) position);
    return listed;
  }
}
