# yaml-language-server: $schema=icefold.schema.json
# Every setting. configuration.md explains them; most files need only kafka and tables.
kafka:
  bootstrap.servers: ${KAFKA:-localhost:9092}
  group.id: icefold
schema-registry:
  url: http://localhost:8081
catalog:
  name: lake
  type: jdbc
  uri: jdbc:sqlite:data/catalog.db
  warehouse: data/warehouse
http: 127.0.0.1:9464
defaults:
  commit-interval: 10s
tables:
  - topic: shop.public.orders
    table: shop.orders
    key: [id]
    start-from: earliest
    exclude-columns: [ssn] # or include-columns: [id, amount]
    format: auto
    mode: upsert
    deletes: equality
    format-version: 2
    partition-by: [day(created_at), 'bucket(16, id)']
    sort-by: [customer_id]
    columns:
      id: long
      order_date: date
      amount: {type: 'decimal(12,2)', from: base64}
      updated_at: {type: timestamp, from: micros}
    renamed: {fullname: display_name}
    dropped: [nickname]
    new-column-default: stop
    missing-fields: clear
    on-bad-record: dead-letter
    dead-letter-topic: icefold.dead-letters
    rekey: false
    snapshot-retention: 1h
    restore-points: {every: 6h, keep: 3d}
    purge-deleted-within: 7d
    remove-foreign-orphans-after: 3d
    properties: {write.target-file-size-bytes: 134217728}
  - topic-pattern: 'shop\.public\.(.+)'
    exclude-topics: 'shop\.public\.tmp_.*'
    table: shop.$1
capture:
  connector.class: io.debezium.connector.postgresql.PostgresConnector
  topic.prefix: shop
  database.hostname: localhost
  database.dbname: shop
  database.user: icefold
  database.password: ${DATABASE_PASSWORD}
