# The registry on PostgreSQL, for this machine alone: http://127.0.0.1:8081.
services:
  registry:
    build: .
    image: compound
    environment:
      DATABASE_URL: postgres://compound:${POSTGRES_PASSWORD:-compound}@postgres/compound
      # The port is published on loopback only. Before you widen it, see docs/access.md.
      COMPOUND_ALLOW_ANONYMOUS: "true"
      # Beside localhost. It keeps out a page whose site points its own name at this machine.
      COMPOUND_ALLOWED_HOSTS: registry
    ports:
      - 127.0.0.1:8081:8081
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8081/health/ready"]
      interval: 5s
      retries: 12
    restart: unless-stopped

  # With `--profile bridge`. It takes your brokers and topics from these variables: docs/bridge.md.
  bridge:
    profiles: [bridge]
    image: compound
    pull_policy: never
    command: [bridge]
    environment:
      COMPOUND_REGISTRY: http://registry:8081
      COMPOUND_TOKEN:
      COMPOUND_BROKERS:
      COMPOUND_INPUT:
      COMPOUND_OUTPUT:
      COMPOUND_TARGET:
      COMPOUND_KEY_TARGET:
      COMPOUND_SUBJECT:
      COMPOUND_KAFKA:
      # Where the image's health check asks.
      COMPOUND_METRICS_LISTEN: 0.0.0.0:8081
    depends_on:
      registry:
        condition: service_healthy
    stop_grace_period: 25s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: compound
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-compound}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, compound]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # The rest is the profile `debezium`, which `docker compose run --rm story` starts: docs/debezium.md.
  story:
    profiles: [debezium]
    build:
      context: examples/debezium
      target: story
      additional_contexts:
        compound: service:registry
    environment:
      COMPOUND_BROKERS: kafka:9092
      COMPOUND_REGISTRY: http://registry:8081
      CONNECT_URL: http://connect:8083
      PGHOST: shop
      PGPORT: "5432"
      PGDATABASE: postgres
      PGUSER: postgres
      PGPASSWORD: postgres
    depends_on:
      connect:
        condition: service_started
      registry:
        condition: service_healthy
      shop:
        condition: service_healthy

  kafka:
    profiles: [debezium]
    image: apache/kafka:4.3.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  connect:
    profiles: [debezium]
    build:
      context: examples/debezium
      target: connect
    environment:
      CONNECT_BOOTSTRAP_SERVERS: kafka:9092
      CONNECT_REST_ADVERTISED_HOST_NAME: connect
      CONNECT_GROUP_ID: connect
      CONNECT_PLUGIN_PATH: /usr/share/java
      CONNECT_KEY_CONVERTER: org.apache.kafka.connect.json.JsonConverter
      CONNECT_VALUE_CONVERTER: org.apache.kafka.connect.json.JsonConverter
      CONNECT_OFFSET_FLUSH_INTERVAL_MS: 500
      CONNECT_CONFIG_STORAGE_TOPIC: connect-configs
      CONNECT_CONFIG_STORAGE_REPLICATION_FACTOR: 1
      CONNECT_OFFSET_STORAGE_TOPIC: connect-offsets
      CONNECT_OFFSET_STORAGE_REPLICATION_FACTOR: 1
      CONNECT_STATUS_STORAGE_TOPIC: connect-status
      CONNECT_STATUS_STORAGE_REPLICATION_FACTOR: 1
    depends_on: [kafka]

  shop:
    profiles: [debezium]
    image: postgres:17
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_PASSWORD: postgres
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 30

volumes:
  postgres:
