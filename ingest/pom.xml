<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.icefold</groupId>
    <artifactId>icefold-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>icefold-ingest</artifactId>
  <description>The consumer group, Debezium decoding and dead letters.</description>

  <dependencies>
    <dependency>
      <groupId>io.icefold</groupId>
      <artifactId>icefold-writer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
  <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${kafka.version}</version>
    </dependency>
  </dependencies>
</project>
