package io.icefold.schemas;

import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** A struct as an internal value. */
public final class Struct implements StructLike {
  private final @Nullable Object[] values;

  public Struct(int size) {
    this.values = new Object[size];
  }

  @Override
  public int size() {
    return values.length;
  }

  @Override
  public <T> @Nullable T get(int position, Class<T> javaClass) {
    return javaClass.cast(values[position]);
  }

  @Override
  public <T> void set(int position, @Nullable T value) {
    values[position] = value;
  }
}
