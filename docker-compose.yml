services:
  schemagate:
    build: .
    # The container must listen beyond its own loopback; the host publishes the port on 127.0.0.1 only.
    command: [serve, --listen, "0.0.0.0:8080", --allow-unauthenticated]
    environment:
      DATABASE_URL: postgres://schemagate@database/schemagate
      SCHEMAGATE_PUBLIC_URL: ${SCHEMAGATE_PUBLIC_URL:-http://127.0.0.1:8080}
      SCHEMAGATE_ADMIN_TOKEN: ${SCHEMAGATE_ADMIN_TOKEN:-}
      PGPASSWORD: ${POSTGRES_PASSWORD:-schemagate}
    ports:
      - "127.0.0.1:8080:8080"
    depends_on:
      database:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 20s
    restart: unless-stopped

  # Publishes the releases of the upstreams in schemagate.toml. Start it with --profile sync.
  sync:
    profiles: [sync]
    build: .
    command: [sync, --config, /etc/schemagate.toml, --every, "${SCHEMAGATE_SYNC_EVERY:-1h}"]
    environment:
      # A server without tokens answers only as localhost, so this shares its network.
      SCHEMAGATE_SERVER: http://127.0.0.1:8080
      SCHEMAGATE_TOKEN: ${SCHEMAGATE_SYNC_TOKEN:-}
      HOME: /tmp
    network_mode: service:schemagate
    volumes:
      - { type: bind, source: ./schemagate.toml, target: /etc/schemagate.toml, read_only: true }
    init: true
    cap_drop: [ALL]
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: schemagate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-schemagate}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's set-up runs a temporary server on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, schemagate]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
