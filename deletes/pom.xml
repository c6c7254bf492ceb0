<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.icefold</groupId>
    <artifactId>icefold-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>icefold-deletes</artifactId>
  <description>Equality delete files, the key locator, position deletes and deletion vectors.</description>

  <dependencies>
    <dependency>
      <groupId>io.icefold</groupId>
      <artifactId>icefold-columns</artifactId>
      <version>${project.version}</version>
    </dependency>
  <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
      <version>3.2.4</version>
    </dependency>
  </dependencies>
</project>
