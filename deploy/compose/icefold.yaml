# The defaults are the addresses inside docker-compose.yml's network.
kafka:
  bootstrap.servers: ${KAFKA_SERVERS:-kafka:9092}
catalog:
  type: rest
  uri: ${CATALOG_URI:-http://catalog:8181}
  s3.endpoint: ${S3_ENDPOINT:-http://minio:9000}
  s3.path-style-access: true
http: ${STATUS_ADDRESS:-0.0.0.0:9464}
defaults:
  commit-interval: 2s
tables:
  - topic-pattern: 'store\.public\.(.+)'
    table: shop.$1
capture:
  connector.class: io.debezium.connector.postgresql.PostgresConnector
  topic.prefix: store
  topic.creation.default.partitions: 4
  database.hostname: ${DB_HOST:-postgres}
  database.port: ${DB_PORT:-5432}
  database.dbname: ${DB_NAME:-shop}
  database.user: postgres
  database.password: ${DB_PASSWORD:-}
  table.include.list: public.customers,public.orders
