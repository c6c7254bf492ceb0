<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.icefold</groupId>
    <artifactId>icefold-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>icefold-compaction</artifactId>
  <description>The policy, fold, rewrite, expiry and orphan removal.</description>

  <dependencies>
    <dependency>
      <groupId>io.icefold</groupId>
      <artifactId>icefold-deletes</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.icefold</groupId>
      <artifactId>icefold-commit</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
