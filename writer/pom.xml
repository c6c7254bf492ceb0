<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.icefold</groupId>
    <artifactId>icefold-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>icefold-writer</artifactId>
  <description>A table's buffers, flush, value repair and truncation.</description>

  <dependencies>
    <dependency>
      <groupId>io.icefold</groupId>
      <artifactId>icefold-compaction</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.icefold</groupId>
      <artifactId>icefold-schemas</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
