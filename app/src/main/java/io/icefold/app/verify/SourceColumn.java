package io.icefold.app.verify;

/**
 * A column of the source table.
 *
 * @param type the database's name for the type, or for an array its elements' type
 * @param inMillis whether Debezium counts its times in milliseconds
 */
record SourceColumn(String name, String type, boolean array, boolean inMillis) {}
