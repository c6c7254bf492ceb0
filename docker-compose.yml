# A shop's database, mirrored into Iceberg tables on MinIO by two instances, and Trino to query them.
# For trying icefold on one machine: the passwords are public, and ports open only on 127.0.0.1.
# docs/deploying.md has the commands.
name: icefold

x-s3-credentials: &s3-credentials
  AWS_ACCESS_KEY_ID: icefold
  AWS_SECRET_ACCESS_KEY: icefold-example
  AWS_REGION: us-east-1

x-icefold: &icefold
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    <<: *s3-credentials
    DB_PASSWORD: icefold-example
    JAVA_OPTS: -Xmx512m
  volumes:
    - ./deploy/compose/icefold.yaml:/etc/icefold/icefold.yaml:ro

x-writer: &writer
  <<: *icefold
  depends_on:
    kafka: {condition: service_healthy}
    catalog: {condition: service_started}

services:
  postgres:
    image: postgres:17
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_DB: shop
      POSTGRES_PASSWORD: icefold-example
    volumes:
      - ./deploy/compose/shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 2s
      retries: 30

  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 10s
      retries: 12

  debezium:
    <<: *icefold
    command: [capture, /etc/icefold/icefold.yaml]
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}

  minio:
    image: minio/minio:RELEASE.2025-04-22T22-12-26Z
    # A folder in the data directory is a bucket.
    entrypoint: [sh, -c, mkdir -p /data/warehouse && exec minio server /data]
    environment:
      MINIO_ROOT_USER: icefold
      MINIO_ROOT_PASSWORD: icefold-example
      MINIO_UPDATE: "off"

  catalog:
    image: apache/iceberg-rest-fixture:1.10.1
    environment:
      <<: *s3-credentials
      CATALOG_WAREHOUSE: s3://warehouse
      CATALOG_IO__IMPL: org.apache.iceberg.aws.s3.S3FileIO
      CATALOG_S3_ENDPOINT: http://minio:9000
      CATALOG_S3_PATH__STYLE__ACCESS: "true"
    depends_on: [minio]

  icefold-1:
    <<: *writer
    ports: ["127.0.0.1:9464:9464"]

  icefold-2:
    <<: *writer
    ports: ["127.0.0.1:9465:9464"]

  trino:
    image: trinodb/trino:476
    environment: *s3-credentials
    volumes:
      - ./deploy/compose/trino.properties:/etc/trino/catalog/lake.properties:ro
    ports: ["127.0.0.1:8080:8080"]
    depends_on: [catalog]
