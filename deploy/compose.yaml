# One machine: Kafka, two workers, Prometheus and Grafana. Nothing asks for a login, so every port stays on loopback.
name: adestream

services:
  kafka:
    image: &kafka-image apache/kafka:4.3.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:9093,CONTROLLER://localhost:9094
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:9093
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9094
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, nc, -z, localhost, "9093"]
      interval: 5s
      retries: 24

  topics:
    image: *kafka-image
    depends_on:
      kafka: { condition: service_healthy }
    volumes: ["./create-topics.sh:/create-topics.sh:ro"]
    entrypoint: [sh, -c, "PATH=/opt/kafka/bin:$$PATH sh /create-topics.sh --bootstrap-server kafka:9093"]

  worker:
    image: adestream:0.1.0
    build: { context: .., dockerfile: deploy/Dockerfile }
    pull_policy: build
    restart: unless-stopped
    depends_on:
      topics: { condition: service_completed_successfully }
    environment:
      ADESTREAM_BOOTSTRAP_SERVERS: kafka:9093
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    deploy:
      replicas: 2
      resources:
        limits: { memory: 2G }

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.3.1
    restart: unless-stopped
    depends_on: [prometheus]
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/adestream.json
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/adestream.yaml:ro
      - ./grafana/providers.yaml:/etc/grafana/provisioning/dashboards/adestream.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/adestream.json:ro

volumes:
  kafka:
  prometheus:
